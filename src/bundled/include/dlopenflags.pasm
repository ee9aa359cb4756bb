# Flags for loading a shared library.
.macro_const Parrot_dlopen_global_FLAG 1
