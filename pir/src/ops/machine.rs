/// Loading code, and looking at or steering the machine.
#[macro_export]
macro_rules! machine_ops {
    ($then:ident) => {
        $then! {
            /// Gives the ParrotInterpreter.
            getinterp(out P) = machine::getinterp, throws;
            /// Gives the compiler of a language, or null.
            compreg(out P, in S) = loading::find_compiler, calls;
        }
    };
}
