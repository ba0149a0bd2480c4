"""Other names under which programs include the kernel API. Each is installed as a header that forwards."""

_WHOLE = """
kernel_basic_intf kernel_common kernel_event kernel_macros kernel_operator_intf
kernel_operator_list_tensor_intf kernel_prof_trace_intf kernel_tensor kernel_tpipe kernel_type kernel_utils
"""

_GROUPS = """
atomic block_sync cache common data_copy determine_compute_sync dump_tensor fixpipe limits mm proposal scalar
set_atomic sys_var utils vec_binary vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate
vec_gather vec_gather_mask vec_mulcast vec_reduce vec_ternary_scalar vec_transpose vec_unary vec_vconv
"""

def _words(text):
    return text.strip().replace("\n", " ").split(" ")

HEADER_ALIASES = ["utils/debug/asc_assert.h", "utils/debug/asc_dump.h"] + [
    folder + name + ".h"
    for folder in ["", "basic_api/"]
    for name in _words(_WHOLE) + ["kernel_operator_%s_intf" % group for group in _words(_GROUPS)]
]
