# usage: launch.sh BISHENG COMPILER ARGUMENT...
bisheng=$1
shift
case " $* " in
*" --npu-soc="*)
    # The compiler goes, with any launcher of its own.
    while [ "${1#-}" = "$1" ]; do shift; done
    exec "$bisheng" "$@"
    ;;
esac
exec "$@"
