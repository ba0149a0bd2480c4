"""The names under which operator projects include the host's headers, by the header that each forwards to."""

def _under(folders, names):
    return [folder + name + ".h" for folder in folders for name in names.split(" ")]

OPERATOR_HEADER_ALIASES = {
    "acl/acl.h": _under(["acl/"], "acl_op acl_op_compiler"),
    "pemsim/operator/host.h": (
        _under(["register/"], "op_def op_def_registry op_def_factory op_impl_registry op_config_registry") +
        _under(["register/"], "device_op_impl_registry op_compile_info_base register_types op_impl_kernel_registry") +
        _under(["exe_graph/runtime/", "runtime/"], "tiling_context tiling_parse_context tiling_data kernel_context") +
        _under(["exe_graph/runtime/", "runtime/"], "infer_shape_context infer_datatype_context infer_shape_range_context") +
        _under(["exe_graph/runtime/", "runtime/"], "shape storage_shape tensor runtime_attrs continuous_vector") +
        _under(["graph/", "external/graph/"], "tensor operator ascend_string ge_error_codes utils/type_utils") +
        _under(["platform/", "experiment/platform/platform/"], "platform_info platform_infos_def")
    ),
    "pemsim/operator/arithmetic.h": _under(["op_kernel/"], "math_util platform_util"),
    "pemsim/operator/prototype.h": _under(["graph/", "external/graph/"], "operator_reg"),
    "pemsim/operator/tiling_steps.h": _under(["op_host/"], "tiling_base_class tiling_base_util"),
    "pemsim/operator/log.h": _under(["", "op_common/"], "log/log") + ["runtime_util.h"],
    "pemsim/operator/op_api.h": (
        _under(["opdev/", "aclnn/opdev/"], "common_types data_type_utils format_utils shape_utils tensor_view_utils") +
        _under(["opdev/", "aclnn/opdev/"], "make_op_executor op_executor op_def op_dfx op_errno op_log platform") +
        _under(["opdev/", "aclnn/opdev/"], "fast_vector small_vector framework_op aicpu/aicpu_task") +
        _under(["aclnn_kernels/"], "cast contiguous reshape slice transdata transpose")
    ),
    "pemsim/operator/op_api_checks.h": ["aclnn_kernels/common/op_error_check.h"],
    "pemsim/operator/system_log.h": (
        _under(["base/"], "alog_pub dlog_pub err_msg log_types") + _under(["", "toolchain/"], "slog") +
        _under([""], "alog_pub dlog_pub err_msg log_types") + _under(["", "common/util/", "util/"], "error_manager/error_manager")
    ),
    "pemsim/operator/utilities.h": (
        _under(["", "op_host/", "op_common/op_host/"], "util/math_util util/platform_util util/shape_util util/fp16 util/bfloat16") +
        _under(["", "op_host/", "op_common/op_host/"], "infershape_elewise_util infershape_broadcast_util infershape_reduce_util")
    ),
    "aclnn/aclnn_base.h": _under(["", "aclnnop/"], "aclnn_util"),
    "opdev/bfloat16.h": ["aclnn/opdev/bfloat16.h"],
    "opdev/fp16_t.h": ["aclnn/opdev/fp16_t.h"],
    "tiling/platform/platform_ascendc.h": _under(["platform/"], "platform_ascendc soc_spec"),
}
