# Profiles show source lines.
add_ops_compile_options(ALL OPTIONS -g)
