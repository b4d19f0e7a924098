"""The vendor's header names that operators include, each as a line that leads to one of ours."""

from pathlib import Path

from ..toolchain.cache import cached_folder

HOST = Path(__file__).parent / "host"
ALL = HOST / "ascemu" / "operator" / "all.h"

_FRAMEWORK = {
    "": "securec.h",
    "register/": """op_def.h op_def_registry.h op_config_registry.h op_impl_registry.h op_impl_kernel_registry.h
        tilingdata_base.h register.h""",
    "graph/": "types.h c_types.h ge_error_codes.h ascend_string.h operator.h utils/type_utils.h",
    "platform/": "platform_ascendc.h platform_info.h platform_infos_def.h",
    "exe_graph/runtime/ runtime/": """tiling_context.h tiling_parse_context.h infer_shape_context.h shape.h tensor.h
        infer_shape_range_context.h infer_datatype_context.h storage_shape.h storage_format.h runtime_attrs.h
        continuous_vector.h tiling_data.h extended_kernel_context.h compute_node_info.h""",
    "opdev/ aclnn/opdev/": "platform.h",
}
"""By their folders, the headers that `ALL` stands for."""
_BASE = {
    "base.h": """log/log.h log/error_code.h util/math_util.h util/platform_util.h util/shape_util.h util/opbase_export.h
        infershape_elewise_util.h infershape_broadcast_util.h""",
    "base/floats.h": "util/fp16.h util/bfloat16.h",
    "base/reduce.h": "infershape_reduce_util.h",
    "base/tiling_class.h": "tiling_base_class.h",
    "base/tiling_util.h": "tiling_base_util.h",
    "base/values.h": "util/const_util.h",
    "base/later_chips.h": """atvoss/elewise/elewise_tiling.h atvoss/broadcast/broadcast_tiling.h
        atvoss/reduce/reduce_tiling.h tiling/broadcast/broadcast_tiling.h""",
}
"""By header of ours, those of the vendor's base library that it stands for."""
_BASE_FOLDERS = ("", "op_host/", "op_common/", "op_common/op_host/")
_KERNEL_BASE = ("op_kernel/math_util.h", "op_kernel/platform_util.h")


def host_folders() -> list[str]:
    ours = dict.fromkeys(_framework(), ALL.name)
    for header, names in _BASE.items():
        ours |= {folder + name: header for folder in _BASE_FOLDERS for name in names.split()}
    texts = {name: f'#include "ascemu/operator/{header}"\n' for name, header in ours.items()}
    texts["graph/tensor.h"] = '#include "library/host/tensor_shape.h"\n'
    return [str(cached_folder(texts)), str(HOST)]


def kernel_folders() -> list[str]:
    """A header that both sides share may include the framework's, of which a kernel can use nothing."""
    base = [folder + name for folder in ("", "op_common/") for name in _KERNEL_BASE]
    texts = dict.fromkeys(_framework(), "#include <stddef.h>\n") | dict.fromkeys(base, '#include "ascendc/op_base.h"\n')
    return [str(cached_folder(texts))]


def _framework() -> list[str]:
    groups = ((folders.split() or [""], names.split()) for folders, names in _FRAMEWORK.items())
    return [folder + name for folders, names in groups for folder in folders for name in names]
