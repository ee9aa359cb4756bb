/// Handles, files, processes and time.
#[macro_export]
macro_rules! io_ops {
    ($then:ident) => {
        $then! {
            /// Writes a value to standard output, or to a handle.
            print(in V) = io::print, calls, facts restartable keeps_classes;
            print(in P, in V) = io::print_to, calls, facts restartable keeps_classes;
            /// Writes a value and a newline to standard output.
            say(in V) = io::say, calls, facts restartable keeps_classes;
            /// Writes a value to standard error.
            printerr(in V) = io::printerr, calls, facts restartable keeps_classes;
            /// Gives the handle of a standard stream.
            getstdin(out P) = io::getstdin, throws;
            getstdout(out P) = io::getstdout, throws;
            getstderr(out P) = io::getstderr, throws;
            /// Replaces the handle of a standard stream.
            setstdin(in P) = io::setstdin, throws;
            setstdout(in P) = io::setstdout, throws;
            setstderr(in P) = io::setstderr, throws;
            /// Opens a file or a command, in a mode made of `r`, `w`, `a`, `b` and `p`.
            open(out P, in S) = io::open_to_read, calls;
            open(out P, in S, in S) = io::open, calls;
            /// Makes a handle for a copy of a file descriptor, or gives null.
            fdopen(out P, in I, in S) = io::fdopen, throws;
            /// Closes a handle.
            close(in P) = io::close, calls;
            /// Reads up to a number of characters from standard input, or from a handle.
            read(out S, in I) = io::read, calls;
            read(out S, in P, in I) = io::read_from, calls;
            /// Reads a line, with its ending.
            readline(out S, in P) = io::readline, calls;
            /// Gives the next character of standard input, or of a handle, and leaves it there.
            peek(out S) = io::peek, calls;
            peek(out S, in P) = io::peek_at, calls;
            /// Moves by an offset, whole or in halves, from the start (0), here (1) or the end (2).
            seek(in P, in I, in I) = io::seek, calls;
            seek(in P, in I, in I, in I) = io::seek_by_halves, calls;
            /// Gives a handle's position. With two results, they are its high and low halves.
            tell(out I, in P) = io::tell, calls;

            /// Answers a question of `stat.pasm` about a path or a file descriptor.
            stat(out I, in S, in I) = system::stat, throws;
            stat(out I, in I, in I) = system::stat_descriptor, throws;
            /// The same, about a symbolic link itself.
            lstat(out I, in S, in I) = system::lstat, throws;
            lstat(out I, in I, in I) = system::stat_descriptor, throws;
            /// Runs a shell command, or a program with arguments, and gives its wait status.
            spawnw(out I, in S) = system::spawn_shell, throws;
            spawnw(out I, in P) = system::spawn, calls;
            /// Gives the system's last error number, or the message for that or another number.
            err(out I) = system::last_error, throws;
            err(out S) = system::last_error_message, throws;
            err(out S, in I) = system::error_message, throws;
            /// Answers a question of `sysinfo.pasm`.
            sysinfo(out I, in I) = system::int_info, throws;
            sysinfo(out S, in I) = system::text_info, throws;

            /// Gives the seconds since 1970 began.
            time(out I) = time::whole_seconds, throws;
            time(out N) = time::seconds, throws;
            /// Waits for a number of seconds, while other tasks run.
            sleep(in N) = time::sleep, calls;
            sleep(in I) = time::sleep_whole, calls;
            /// Writes a time as a line of text, in UTC or in the local zone.
            gmtime(out S, in I) = time::gmtime, throws;
            localtime(out S, in I) = time::localtime, throws;
            /// Splits a time into the fields of `tm.pasm`, in UTC or in the local zone.
            decodetime(out P, in I) = time::decodetime, throws;
            decodelocaltime(out P, in I) = time::decodelocaltime, throws;
        }
    };
}
