/// Moving values between registers and into PMCs.
#[macro_export]
macro_rules! assignment_ops {
    ($then:ident) => {
        $then! {
            /// Copies a register, converting between ints, floats and strings. PMC registers then share one object.
            set(out I, in I) = assignment::same, pure, primitive Copy;
            set(out N, in N) = assignment::same, pure, primitive Copy;
            set(out S, in S) = assignment::same, pure, primitive Copy;
            set(out P, in P) = assignment::same, pure, primitive Copy;
            set(out I, in N) = float::truncate, pure, primitive Convert;
            set(out N, in I) = integer::to_float, pure, primitive Convert;
            set(out I, in S) = assignment::to_int, throws;
            set(out N, in S) = assignment::to_num, throws;
            set(out S, in I) = assignment::to_str, throws;
            set(out S, in N) = assignment::to_str, throws;
            /// Reads a PMC as an int, a float or a string.
            set(out I, in P) = assignment::get_integer, calls via get_integer,
                facts restartable keeps_classes, forms boxes::UnboxInt;
            set(out N, in P) = assignment::get_number, calls via get_number,
                facts restartable keeps_classes, forms boxes::UnboxNumber;
            set(out S, in P) = assignment::get_string, calls via get_string,
                facts restartable keeps_classes, forms boxes::Unbox;
            /// Changes a PMC's value, and possibly its type.
            set(in P, in I) = assignment::set_integer, calls via set_integer_native,
                facts restartable, forms (boxes::Store, arrays::SetLength);
            set(in P, in N) = assignment::set_number, calls via set_number_native,
                facts restartable, forms boxes::Store;
            set(in P, in S) = assignment::set_string, calls via set_string_native,
                facts restartable, forms boxes::Store;
            assign(in P, in I) = assignment::set_integer, calls via set_integer_native,
                facts restartable, forms (boxes::Store, arrays::SetLength);
            assign(in P, in N) = assignment::set_number, calls via set_number_native,
                facts restartable, forms boxes::Store;
            assign(in P, in S) = assignment::assign_string, calls via assign_string_native,
                facts restartable;
            assign(in P, in P) = assignment::assign_pmc, calls via assign_pmc,
                facts restartable, forms boxes::Assign;
            /// Copies a string register.
            assign(out S, in S) = assignment::same, pure, primitive Copy;
            /// Makes a PMC refer to another. A scalar takes the value, and keeps its type.
            setref(in P, in P) = assignment::set_reference, calls via set_pmc;
            /// Gives the PMC that another refers to.
            deref(out P, in P) = assignment::dereference, calls via get_pmc;
            /// Clears a register.
            null(out I) = assignment::null_int, pure, primitive Null;
            null(out N) = assignment::null_num, pure, primitive Null;
            null(out S) = assignment::null_str, pure, primitive Null;
            null(out P) = assignment::null_pmc, pure, primitive Null;
            /// Gives an Integer, a Float or a String, or what the running language maps that to.
            box(out P, in I) = assignment::boxed, calls,
                facts restartable keeps_classes, forms boxes::NewBox;
            box(out P, in N) = assignment::boxed, calls,
                facts restartable keeps_classes, forms boxes::NewBox;
            box(out P, in S) = assignment::boxed, calls,
                facts restartable keeps_classes, forms boxes::NewBox;
            /// Copies a string. A null one gives the empty string.
            clone(out S, in S) = assignment::clone_string, pure;
        }
    };
}
