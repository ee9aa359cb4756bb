/// Moving values between registers and into PMCs.
#[macro_export]
macro_rules! assignment_ops {
    ($then:ident) => {
        $then! {
            /// Copies a register, converting between ints, floats and strings. PMC registers then share one object.
            set(out I, in I) = assignment::same, pure;
            set(out N, in N) = assignment::same, pure;
            set(out S, in S) = assignment::same, pure;
            set(out P, in P) = assignment::same, pure;
            set(out I, in N) = float::truncate, pure;
            set(out N, in I) = integer::to_float, pure;
            set(out I, in S) = assignment::to_int, throws;
            set(out N, in S) = assignment::to_num, throws;
            set(out S, in I) = assignment::to_str, throws;
            set(out S, in N) = assignment::to_str, throws;
            /// Reads a PMC as an int, a float or a string.
            set(out I, in P) = assignment::get_integer, calls via get_integer;
            set(out N, in P) = assignment::get_number, calls via get_number;
            set(out S, in P) = assignment::get_string, calls via get_string;
            /// Changes a PMC's value, and possibly its type.
            set(in P, in I) = assignment::set_integer, calls via set_integer_native;
            set(in P, in N) = assignment::set_number, calls via set_number_native;
            set(in P, in S) = assignment::set_string, calls via set_string_native;
            assign(in P, in I) = assignment::set_integer, calls via set_integer_native;
            assign(in P, in N) = assignment::set_number, calls via set_number_native;
            assign(in P, in S) = assignment::assign_string, calls via assign_string_native;
            assign(in P, in P) = assignment::assign_pmc, calls via assign_pmc;
            /// Copies a string register.
            assign(out S, in S) = assignment::same, pure;
            /// Makes a PMC refer to another. A scalar takes the value, and keeps its type.
            setref(in P, in P) = assignment::set_reference, calls via set_pmc;
            /// Gives the PMC that another refers to.
            deref(out P, in P) = assignment::dereference, calls via get_pmc;
            /// Clears a register.
            null(out I) = assignment::null_int, pure;
            null(out N) = assignment::null_num, pure;
            null(out S) = assignment::null_str, pure;
            null(out P) = assignment::null_pmc, pure;
            /// Gives an Integer, a Float or a String, or what the running language maps that to.
            box(out P, in I) = assignment::boxed, calls;
            box(out P, in N) = assignment::boxed, calls;
            box(out P, in S) = assignment::boxed, calls;
            /// Copies a string. A null one gives the empty string.
            clone(out S, in S) = assignment::clone_string, pure;
        }
    };
}
