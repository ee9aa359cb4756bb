# Descriptors of the standard streams.
.macro_const PIO_STDIN_FILENO 0
.macro_const PIO_STDOUT_FILENO 1
.macro_const PIO_STDERR_FILENO 2
