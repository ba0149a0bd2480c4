"""Other names under which programs include the kernel API. Each is installed as a header that forwards to its key."""

_WHOLE = """
kernel_basic_intf kernel_common kernel_event kernel_macros kernel_operator_intf
kernel_operator_list_tensor_intf kernel_prof_trace_intf kernel_tensor kernel_tpipe kernel_type kernel_utils
kernel_operator_tensor_trait kernel_cube_intf kernel_log kernel_tpipe_impl kernel_vec_intf kernel_operator_dump_tensor_intf_impl
"""

_GROUPS = """
atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits mm proposal scalar
set_atomic sys_var utils vec_binary vec_binary_scalar vec_bilinearinterpolation vec_brcb vec_cmpsel vec_createvecindex vec_duplicate
vec_gather vec_gather_mask vec_mulcast vec_reduce vec_ternary_scalar vec_transpose vec_unary vec_vconv
"""

def _words(text):
    return text.strip().replace("\n", " ").split(" ")

_MATHS = "acos asin atan cos erf erfc exp log power sin tan tanh"

HEADER_ALIASES = {
    "kernel_operator.h": _words("""
adv_api/pad/broadcast.h adv_api/reduce/reduce.h adv_api/reduce/sum.h lib/pad/kernel_operator_pad_intf.h
impl/dav_c220/kernel_operator_reg_others_impl.h lib/sigmoid/kernel_operator_sigmoid_intf.h
utils/debug/asc_assert.h utils/debug/asc_dump.h
""") + ["lib/math/kernel_operator_%s_intf.h" % name for name in _words(_MATHS)] + [
        "adv_api/math/%s.h" % name
        for name in _words(_MATHS)
    ] + [
        folder + name + ".h"
        for folder in ["", "basic_api/", "ascendc/basic_api/interface/"]
        for name in _words(_WHOLE) + ["kernel_operator_%s_intf" % group for group in _words(_GROUPS)]
    ],
    "acl/acl.h": ["acl.h"],
    "aclnnop/aclnn_add.h": ["aclnnop/level2/aclnn_add.h"],
    "aclnnop/aclnn_matmul.h": ["aclnnop/aclnn_mm.h", "aclnnop/level2/aclnn_matmul.h"],
    "mspti/mspti.h": ["mspti.h"],
    "mstx/ms_tools_ext.h": ["ms_tools_ext.h"],
    "lib/matmul_intf.h": ["lib/matrix/matmul/tiling.h", "lib/matmul/tiling.h"],
}
