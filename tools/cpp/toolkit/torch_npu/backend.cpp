// torch's device "npu". Its tensors lie in the emulator's memory, and its operators run on the CPU, on copies.
#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/empty_like_native.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>

#include <set>

#include "acl/acl.h"
#include "ascemu/guest.h"

namespace {

using at::Tensor;
using c10::IntArrayRef;
using std::optional;
constexpr auto NPU = c10::DeviceType::PrivateUse1;
const c10::Device DEVICE(NPU, 0);

void check(aclError status)
{
    TORCH_CHECK(!status, "a launch failed with error ", status, "; ascemu says why when the command ends");
}

void check_index(c10::Device asked) { TORCH_CHECK(asked.index() <= 0, "ascemu has one device, npu:0, and no ", asked); }

// Memory

struct Block {
    void *pointer, *stream;
    std::vector<void*> other_streams;  // that record_stream has named
};

void drop(void* context)
{
    std::unique_ptr<Block> block(static_cast<Block*>(context));
    // A stream of its own waits for them all, so that the block's stream does not.
    aclrtStream last = block->stream;
    if (!block->other_streams.empty()) {
        aclrtCreateStream(&last);
        block->other_streams.push_back(block->stream);
    }
    for (void* other : block->other_streams) {
        aclrtEvent done;
        aclrtCreateEvent(&done);
        aclrtRecordEvent(done, other);
        aclrtStreamWaitEvent(last, done);
        aclrtDestroyEvent(done);
    }
    ascemu_drop_tensor(block->pointer, last);
}

struct Allocator final : c10::Allocator {
    c10::DataPtr allocate(size_t size) override
    {
        if (!size) return {nullptr, DEVICE};
        void* pointer = ascemu_new_tensor(size);
        TORCH_CHECK_WITH(OutOfMemoryError, pointer, "the device has no room for ", size, " bytes");
        return {pointer, new Block{pointer, ascemu_current_stream()}, drop, DEVICE};
    }
    void copy_data(void* to, const void* from, size_t size) const override
    {
        aclrtMemcpyAsync(to, size, from, size, ACL_MEMCPY_DEVICE_TO_DEVICE, ascemu_current_stream());
    }
};
Allocator& allocator = *new Allocator;  // it outlives every tensor

void record_stream(Tensor& self, c10::Stream stream)
{
    auto block = self.storage().data_ptr().cast_context<Block>(drop);
    if (block) block->other_streams.push_back((void*)stream.id());
}

void grow(const c10::Storage& storage, size_t size)
{
    if (size <= storage.nbytes()) return;
    c10::DataPtr larger = allocator.allocate(size);
    allocator.copy_data(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(size);
}

Tensor& set_view(Tensor& self, c10::Storage storage, int64_t offset, IntArrayRef sizes, IntArrayRef strides)
{
    c10::TensorImpl* inside = self.unsafeGetTensorImpl();
    inside->set_storage_keep_dtype(storage);
    inside->set_storage_offset(offset);
    if (strides.empty()) inside->set_sizes_contiguous(sizes);
    else inside->set_sizes_and_strides(sizes, strides);
    grow(storage, at::detail::computeStorageNbytes(self.sizes(), self.strides(), self.itemsize(), offset));
    return self;
}

Tensor empty(IntArrayRef sizes, optional<c10::ScalarType> type, optional<c10::Layout>, optional<c10::Device> device,
             optional<bool>, optional<c10::MemoryFormat> format)
{
    check_index(device.value_or(DEVICE));
    c10::DispatchKeySet keys(c10::DispatchKey::PrivateUse1);
    return at::detail::empty_generic(sizes, &allocator, keys, c10::dtype_or_default(type), format);
}

// The vendor's does not keep a transposed tensor's strides, and kernels that fill the result count on that.
Tensor empty_like(const Tensor& self, optional<c10::ScalarType> type, optional<c10::Layout> layout,
                  optional<c10::Device> device, optional<bool> pinned, optional<c10::MemoryFormat> format)
{
    if (!format || format == c10::MemoryFormat::Preserve) format = c10::MemoryFormat::Contiguous;
    return at::native::empty_like(self, type, layout, device, pinned, format);
}

Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, optional<c10::ScalarType> type, optional<c10::Layout>,
                     optional<c10::Device> device, optional<bool>)
{
    Tensor made = empty({0}, type, {}, device, {}, {});
    return set_view(made, made.storage(), 0, sizes, strides);
}

const Tensor& resize(const Tensor& self, IntArrayRef sizes, optional<c10::MemoryFormat> format)
{
    if (Tensor same = self; self.sizes() != sizes) set_view(same, self.storage(), self.storage_offset(), sizes, {});
    if (format) self.unsafeGetTensorImpl()->empty_tensor_restride(*format);
    return self;
}

// Copies, and operators by way of them

// While one of torch's operators runs: the tensors that it overwrites.
thread_local const std::set<const c10::TensorImpl*>* replaced = nullptr;

// A tensor of the host with the strides of one on the device.
struct Mirror {
    const Tensor& remote;
    Tensor local = at::empty_strided(remote.sizes(), remote.strides(), remote.options().device(c10::kCPU));
    std::vector<int64_t> layout = remote.sizes().vec();
    size_t span = local.storage().nbytes();

    explicit Mirror(const Tensor& remote) : remote(remote)
    {
        local._set_conj(remote.is_conj()), local._set_neg(remote.is_neg());
        layout.push_back(remote.itemsize());
        for (int64_t stride : remote.strides()) layout.push_back(stride * remote.itemsize());
        layout.push_back(1);
    }
    Tensor fetched()
    {
        bool is_replaced = replaced && replaced->count(remote.unsafeGetTensorImpl());
        ascemu_read_view(remote.data_ptr(), layout.data(), remote.dim() + 1, local.data_ptr(), span, is_replaced);
        return local;
    }
    void send(const Tensor& values)
    {
        local.copy_(values);
        ascemu_write_view(remote.data_ptr(), layout.data(), remote.dim() + 1, local.data_ptr(), span);
    }
};

bool are_alike(const Tensor& a, const Tensor& b)
{
    return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.strides() == b.strides() &&
           a.is_non_overlapping_and_dense() && a.is_conj() == b.is_conj() && a.is_neg() == b.is_neg();
}

Tensor copy(const Tensor& from, const Tensor& to, bool non_blocking)
{
    if (!to.numel()) return to;
    bool is_within = !from.is_cpu() && !to.is_cpu();
    if (is_within && are_alike(from, to)) return allocator.copy_data(to.data_ptr(), from.data_ptr(), to.nbytes()), to;
    Tensor values = from.is_cpu() ? from : Mirror(from).fetched();
    if (to.is_cpu()) to.copy_(values);
    else Mirror(to).send(values);
    // On the chip an operator does not hold the host up, so its copies must not count as a wait.
    if (!is_within && !non_blocking && !replaced) check(aclrtSynchronizeStream(ascemu_current_stream()));
    return to;
}

Tensor copy_and_resize(const Tensor& from, const Tensor& to) { return copy(from, to.resize_(from.sizes()), false); }

// Of an operator that works in place.
bool ignores_old_values(std::string_view name)
{
    for (auto part : {"fill", "zero", "normal", "uniform", "random", "bernoulli", "exponential", "put", "copy", "scatter"}) {
        if (name.find(part) != name.npos) return true;
    }
    return false;
}

struct Running {
    std::set<const c10::TensorImpl*> written;
    decltype(replaced) outer = std::exchange(replaced, &written);

    ~Running() { replaced = outer; }
};

void on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack)
{
    Running running;
    auto value = stack->end() - op.schema().arguments().size();
    for (const c10::Argument& argument : op.schema().arguments()) {
        bool is_written = value->isTensor() && argument.alias_info() && argument.alias_info()->isWrite();
        if (is_written && (argument.is_out() || ignores_old_values(op.schema().name()))) {
            running.written.insert(value->toTensor().unsafeGetTensorImpl());
        }
        ++value;
    }
    at::native::cpu_fallback(op, stack);
}

Tensor convolution(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias, IntArrayRef stride,
                   IntArrayRef padding, IntArrayRef dilation, bool transposed, IntArrayRef more, int64_t groups)
{
    Running running;
    Tensor added = bias && bias->defined() ? bias->cpu() : Tensor();
    return at::convolution(input.cpu(), weight.cpu(), added, stride, padding, dilation, transposed, more, groups).to(DEVICE);
}

// Streams and events. A stream's id is its handle.

struct Guard final : c10::impl::DeviceGuardImplInterface {
    static c10::Stream named(void* handle) { return c10::Stream(c10::Stream::UNSAFE, DEVICE, (c10::StreamId)handle); }
    static void* handle(const c10::Stream& stream) { return stream.id() ? (void*)stream.id() : ascemu_default_stream(); }

    c10::DeviceType type() const override { return NPU; }
    c10::DeviceIndex deviceCount() const noexcept override { return 1; }
    c10::Device getDevice() const override { return DEVICE; }
    c10::Device exchangeDevice(c10::Device device) const override { return check_index(device), DEVICE; }
    void setDevice(c10::Device device) const override { check_index(device); }
    void uncheckedSetDevice(c10::Device) const noexcept override {}
    void synchronizeDevice(c10::DeviceIndex) const override { check(aclrtSynchronizeDevice()); }

    c10::Stream getStream(c10::Device) const noexcept override { return named(ascemu_current_stream()); }
    c10::Stream getDefaultStream(c10::Device) const override { return named(ascemu_default_stream()); }
    c10::Stream getNewStream(c10::Device, int) const override
    {
        aclrtStream made;
        return aclrtCreateStream(&made), named(made);
    }
    c10::Stream exchangeStream(c10::Stream stream) const noexcept override
    {
        c10::Stream before = getStream(DEVICE);
        return ascemu_set_current_stream(handle(stream)), before;
    }
    void synchronizeStream(const c10::Stream& stream) const override { check(aclrtSynchronizeStream(handle(stream))); }
    bool queryStream(const c10::Stream& stream) const override { return synchronizeStream(stream), true; }

    void record(void** event, const c10::Stream& stream, c10::DeviceIndex, c10::EventFlag) const override
    {
        if (!*event) aclrtCreateEvent(event);
        aclrtRecordEvent(*event, handle(stream));
    }
    void block(void* event, const c10::Stream& stream) const override { aclrtStreamWaitEvent(handle(stream), event); }
    void synchronizeEvent(void* event) const override { check(event ? aclrtSynchronizeEvent(event) : 0); }
    bool queryEvent(void* event) const override { return synchronizeEvent(event), true; }
    void destroyEvent(void* event, c10::DeviceIndex) const noexcept override { aclrtDestroyEvent(event); }
    double elapsedTime(void* start, void* end, c10::DeviceIndex) const override
    {
        float milliseconds = 0;
        return aclrtEventElapsedTime(&milliseconds, start, end), milliseconds;
    }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return true; }
    bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
    at::Allocator* getPinnedMemoryAllocator() const override { return c10::GetCPUAllocator(); }
    void resizePrivateUse1Bytes(const c10::Storage& storage, size_t size) const override { grow(storage, size); }
};

const bool registered = (at::RegisterPrivateUse1HooksInterface(new Hooks), c10::SetAllocator(NPU, &allocator), true);
C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);

TORCH_LIBRARY_IMPL(_, PrivateUse1, all) { all.fallback(torch::CppFunction::makeFromBoxedFunction<on_cpu>()); }

TORCH_LIBRARY_IMPL(aten, PrivateUse1, aten)
{
    aten.impl("empty.memory_format", empty);
    aten.impl("empty_like", empty_like);
    aten.impl("empty_strided", empty_strided);
    aten.impl("resize_", resize);
    aten.impl("set_.source_Storage_storage_offset", set_view);
    aten.impl("set_.source_Storage", [](Tensor& self, c10::Storage from) -> Tensor& {
        return set_view(self, from, 0, {int64_t(from.nbytes() / self.itemsize())}, {});
    });
    aten.impl("set_.source_Tensor", [](Tensor& self, const Tensor& from) -> Tensor& {
        return set_view(self, from.storage(), from.storage_offset(), from.sizes(), from.strides());
    });
    aten.impl("record_stream", record_stream);
    aten.impl("_copy_from", copy);
    aten.impl("_copy_from_and_resize", copy_and_resize);
    aten.impl("_local_scalar_dense", [](const Tensor& self) { return self.cpu().item(); });
    aten.impl("convolution_overrideable", convolution);
    // Views touch no data.
    aten.impl("as_strided", at::native::as_strided_tensorimpl);
    aten.impl("view", at::native::view);
    aten.impl("_reshape_alias", at::native::_reshape_alias);
    aten.impl("unfold", at::native::unfold);
    aten.impl("view_as_real", at::native::view_as_real);
    aten.impl("view_as_complex", at::native::view_as_complex);
}

}  // namespace
