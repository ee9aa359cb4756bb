/// Truth, logic and comparisons.
#[macro_export]
macro_rules! comparison_ops {
    ($then:ident) => {
        $then! {
            /// Branches if the value is true: not 0, `""`, `"0"` or a null string.
            if(in I, in L) = integer::is_true, pure, primitive IsNonZero;
            if(in N, in L) = float::is_true, pure;
            if(in S, in L) = logic::string_is_true, pure, forms truth::IfString;
            if(in P, in L) = logic::is_true, calls via get_bool,
                facts restartable keeps_classes if_negative if_positive, forms truth::If;
            /// Branches if the value is false.
            unless(in I, in L) = integer::is_false, pure, primitive IsZero;
            unless(in N, in L) = float::is_false, pure;
            unless(in S, in L) = logic::string_is_false, pure, forms truth::UnlessString;
            unless(in P, in L) = logic::is_false, calls via get_bool,
                facts restartable keeps_classes if_zero, forms truth::Unless;
            /// Branches if the string or PMC is null.
            if_null(in P, in L) = logic::is_null, pure, primitive IsZero;
            if_null(in S, in L) = logic::string_is_null, pure, primitive IsZero;
            /// Branches if the string or PMC is not null.
            unless_null(in P, in L) = logic::is_not_null, pure, primitive IsNonZero;
            unless_null(in S, in L) = logic::string_is_not_null, pure, primitive IsNonZero;
            /// Whether the string or PMC is null.
            isnull(out I, in P) = logic::is_null, pure, primitive IsZero;
            isnull(out I, in S) = logic::string_is_null, pure, primitive IsZero;
            /// Whether the PMC is true.
            istrue(out I, in P) = logic::is_true, calls via get_bool,
                facts restartable keeps_classes if_negative if_positive, forms truth::IsTrue;
            /// Whether the PMC is false.
            isfalse(out I, in P) = logic::is_false, calls via get_bool,
                facts restartable keeps_classes if_zero, forms truth::IsFalse;
            /// Gives the first operand if that is false, and otherwise the second.
            and(out I, in I, in I) = integer::and, pure, primitive Both;
            and(out P, in P, in P) = logic::and, calls, facts restartable keeps_classes;
            /// Gives the first operand if that is true, and otherwise the second.
            or(out I, in I, in I) = integer::or, pure, primitive Either;
            or(out P, in P, in P) = logic::or, calls, facts restartable keeps_classes;
            /// Gives the one operand that is true, and otherwise a false value.
            xor(out I, in I, in I) = integer::xor, pure;
            xor(out P, in P, in P) = logic::xor, calls;
            /// Gives the opposite truth value.
            not(inout I) = integer::not, pure, primitive IsZero;
            not(out I, in I) = integer::not, pure, primitive IsZero;
            not(in P) = logic::not_in_place, calls, facts restartable;
            not(inout P, in P) = logic::not, calls, facts restartable;

            /// Branches if the first operand is equal to the second.
            eq(in I, in I, in L) = integer::equal, pure, primitive Equal;
            eq(in N, in N, in L) = float::equal, pure, primitive Equal;
            eq(in S, in S, in L) = comparison::strings::equal, pure, primitive Equal;
            eq(in P, in V, in L) = comparison::equal, calls via is_equal,
                facts restartable keeps_classes if_negative if_positive, forms boxes::Compare<Equal>;
            /// The same, with both PMCs read as floats.
            eq_num(in P, in P, in L) = comparison::as_numbers::equal, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            eq_str(in P, in P, in L) = comparison::as_strings::equal, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is equal to the second.
            iseq(out I, in I, in I) = integer::equal, pure, primitive Equal;
            iseq(out I, in N, in N) = float::equal, pure, primitive Equal;
            iseq(out I, in S, in S) = comparison::strings::equal, pure, primitive Equal;
            iseq(out I, in P, in V) = comparison::equal, calls via is_equal,
                facts restartable keeps_classes if_negative if_positive, forms boxes::Test<Equal>;

            /// Branches if the first operand is not equal to the second.
            ne(in I, in I, in L) = integer::not_equal, pure, primitive NotEqual;
            ne(in N, in N, in L) = float::not_equal, pure, primitive NotEqual;
            ne(in S, in S, in L) = comparison::strings::not_equal, pure, primitive NotEqual;
            ne(in P, in V, in L) = comparison::not_equal, calls via is_equal,
                facts restartable keeps_classes if_zero, forms boxes::Compare<NotEqual>;
            /// The same, with both PMCs read as floats.
            ne_num(in P, in P, in L) = comparison::as_numbers::not_equal, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            ne_str(in P, in P, in L) = comparison::as_strings::not_equal, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is not equal to the second.
            isne(out I, in I, in I) = integer::not_equal, pure, primitive NotEqual;
            isne(out I, in N, in N) = float::not_equal, pure, primitive NotEqual;
            isne(out I, in S, in S) = comparison::strings::not_equal, pure, primitive NotEqual;
            isne(out I, in P, in V) = comparison::not_equal, calls via is_equal,
                facts restartable keeps_classes if_zero, forms boxes::Test<NotEqual>;

            /// Branches if the first operand is less than the second.
            lt(in I, in I, in L) = integer::less, pure, primitive Less;
            lt(in N, in N, in L) = float::less, pure, primitive Less;
            lt(in S, in S, in L) = comparison::strings::less, pure;
            lt(in P, in V, in L) = comparison::less, calls via cmp,
                facts restartable keeps_classes if_negative, forms boxes::Compare<Less>;
            /// The same, with both PMCs read as floats.
            lt_num(in P, in P, in L) = comparison::as_numbers::less, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            lt_str(in P, in P, in L) = comparison::as_strings::less, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is less than the second.
            islt(out I, in I, in I) = integer::less, pure, primitive Less;
            islt(out I, in N, in N) = float::less, pure, primitive Less;
            islt(out I, in S, in S) = comparison::strings::less, pure;
            islt(out I, in P, in V) = comparison::less, calls via cmp,
                facts restartable keeps_classes if_negative, forms boxes::Test<Less>;

            /// Branches if the first operand is at most the second.
            le(in I, in I, in L) = integer::less_or_equal, pure, primitive LessOrEqual;
            le(in N, in N, in L) = float::less_or_equal, pure, primitive LessOrEqual;
            le(in S, in S, in L) = comparison::strings::less_or_equal, pure;
            le(in P, in V, in L) = comparison::less_or_equal, calls via cmp,
                facts restartable keeps_classes if_negative if_zero, forms boxes::Compare<LessOrEqual>;
            /// The same, with both PMCs read as floats.
            le_num(in P, in P, in L) = comparison::as_numbers::less_or_equal, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            le_str(in P, in P, in L) = comparison::as_strings::less_or_equal, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is at most the second.
            isle(out I, in I, in I) = integer::less_or_equal, pure, primitive LessOrEqual;
            isle(out I, in N, in N) = float::less_or_equal, pure, primitive LessOrEqual;
            isle(out I, in S, in S) = comparison::strings::less_or_equal, pure;
            isle(out I, in P, in V) = comparison::less_or_equal, calls via cmp,
                facts restartable keeps_classes if_negative if_zero, forms boxes::Test<LessOrEqual>;

            /// Branches if the first operand is greater than the second.
            gt(in I, in I, in L) = integer::greater, pure, primitive Greater;
            gt(in N, in N, in L) = float::greater, pure, primitive Greater;
            gt(in S, in S, in L) = comparison::strings::greater, pure;
            gt(in P, in V, in L) = comparison::greater, calls via cmp,
                facts restartable keeps_classes if_positive, forms boxes::Compare<Greater>;
            /// The same, with both PMCs read as floats.
            gt_num(in P, in P, in L) = comparison::as_numbers::greater, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            gt_str(in P, in P, in L) = comparison::as_strings::greater, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is greater than the second.
            isgt(out I, in I, in I) = integer::greater, pure, primitive Greater;
            isgt(out I, in N, in N) = float::greater, pure, primitive Greater;
            isgt(out I, in S, in S) = comparison::strings::greater, pure;
            isgt(out I, in P, in V) = comparison::greater, calls via cmp,
                facts restartable keeps_classes if_positive, forms boxes::Test<Greater>;

            /// Branches if the first operand is at least the second.
            ge(in I, in I, in L) = integer::greater_or_equal, pure, primitive GreaterOrEqual;
            ge(in N, in N, in L) = float::greater_or_equal, pure, primitive GreaterOrEqual;
            ge(in S, in S, in L) = comparison::strings::greater_or_equal, pure;
            ge(in P, in V, in L) = comparison::greater_or_equal, calls via cmp,
                facts restartable keeps_classes if_zero if_positive, forms boxes::Compare<GreaterOrEqual>;
            /// The same, with both PMCs read as floats.
            ge_num(in P, in P, in L) = comparison::as_numbers::greater_or_equal, calls,
                facts restartable keeps_classes;
            /// The same, with both PMCs read as strings.
            ge_str(in P, in P, in L) = comparison::as_strings::greater_or_equal, calls,
                facts restartable keeps_classes;
            /// Whether the first operand is at least the second.
            isge(out I, in I, in I) = integer::greater_or_equal, pure, primitive GreaterOrEqual;
            isge(out I, in N, in N) = float::greater_or_equal, pure, primitive GreaterOrEqual;
            isge(out I, in S, in S) = comparison::strings::greater_or_equal, pure;
            isge(out I, in P, in V) = comparison::greater_or_equal, calls via cmp,
                facts restartable keeps_classes if_zero if_positive, forms boxes::Test<GreaterOrEqual>;

            /// Gives -1, 0 or 1 as the first operand is less than, equal to or greater than the second.
            cmp(out I, in I, in I) = integer::compare, pure, primitive Order;
            cmp(out I, in N, in N) = float::compare, pure;
            cmp(out I, in S, in S) = comparison::strings::compare, pure;
            cmp(out I, in P, in I) = comparison::compare_with_int, calls,
                facts restartable keeps_classes, forms boxes::Order;
            cmp(out I, in P, in V) = comparison::compare, calls via cmp,
                facts restartable keeps_classes, forms boxes::Order;
            /// Compares two PMCs as floats.
            cmp_num(out I, in P, in P) = comparison::as_numbers::compare, calls via cmp_num,
                facts restartable keeps_classes;
            /// Compares two PMCs as strings.
            cmp_str(out I, in P, in P) = comparison::as_strings::compare, calls via cmp_string,
                facts restartable keeps_classes;
            /// Compares two PMCs, and gives the answer in a PMC.
            cmp_pmc(out P, in P, in P) = comparison::compare_to_pmc, calls via cmp_pmc,
                facts restartable keeps_classes;
            /// Branches if both are one object.
            eq_addr(in P, in P, in L) = comparison::same_address, pure, primitive Equal;
            eq_addr(in S, in S, in L) = comparison::strings::same, pure;
            /// Branches if they are two objects.
            ne_addr(in P, in P, in L) = comparison::other_address, pure, primitive NotEqual;
            ne_addr(in S, in S, in L) = comparison::strings::not_same, pure;
            /// Whether both are one object.
            issame(out I, in P, in P) = comparison::same, calls,
                facts restartable keeps_classes, forms queries::Same<true>;
            issame(out I, in S, in S) = comparison::strings::same, pure;
            /// Whether they are two objects.
            isntsame(out I, in P, in P) = comparison::not_same, calls,
                facts restartable keeps_classes, forms queries::Same<false>;
            isntsame(out I, in S, in S) = comparison::strings::not_same, pure;
        }
    };
}
