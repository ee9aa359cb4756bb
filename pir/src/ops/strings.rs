/// Building, cutting, searching, classifying and encoding strings.
#[macro_export]
macro_rules! string_ops {
    ($then:ident) => {
        $then! {
            /// Makes an empty string.
            new(out S) = string::empty, throws;
            /// Joins two strings, or appends to a PMC in place.
            concat(out S, in S, in S) = string::concat, throws;
            concat(inout S, in S) = string::concat, throws;
            concat(out P, in P, in S) = string::concat_pmc, calls via concatenate,
                facts restartable keeps_classes;
            concat(out P, in P, in P) = string::concat_pmc, calls via concatenate,
                facts restartable keeps_classes;
            concat(in P, in S) = string::append, calls, facts restartable;
            concat(in P, in P) = string::append, calls, facts restartable;
            /// Repeats a string a number of times, or a PMC in place.
            repeat(out S, in S, in I) = string::repeat, throws;
            repeat(out P, in P, in I) = string::repeat_pmc, calls via repeat,
                facts restartable keeps_classes;
            repeat(out P, in P, in P) = string::repeat_pmc, calls via repeat,
                facts restartable keeps_classes;
            repeat(in P, in I) = string::repeat_in_place, calls, facts restartable;
            repeat(in P, in P) = string::repeat_in_place, calls, facts restartable;
            /// Counts characters.
            length(out I, in S) = string::length, pure, primitive Length;
            /// Counts the bytes that a string has in its encoding.
            bytelength(out I, in S) = string::bytelength, pure;
            /// Gives the code point at an offset, which counts from the end if it is negative.
            ord(out I, in S) = string::ord_first, throws, primitive CodePoint;
            ord(out I, in S, in I) = string::ord, throws, primitive CodePoint;
            /// Gives the character that has a code point.
            chr(out S, in I) = string::chr, throws;
            /// Gives the characters from an offset, up to a length or to the end.
            substr(out S, in S, in I) = string::substr_to_end, throws;
            substr(out S, in S, in I, in I) = string::substr, throws, forms strings::Character;
            substr(out S, in P, in I, in I) = string::substr_pmc, calls via substr,
                facts restartable keeps_classes;
            /// Replaces the characters at an offset and length with another string.
            replace(out S, in S, in I, in I, in S) = string::replace, throws;
            /// Drops that many last characters, or with a negative count keeps that many first.
            chopn(out S, in S, in I) = string::chopn, throws;
            /// Finds the first place of the second string in the first, from an offset, or -1.
            index(out I, in S, in S) = string::index_from_start, throws;
            index(out I, in S, in S, in I) = string::index, throws;
            /// Finds the last place of the second string in the first, up to an offset, or -1.
            rindex(out I, in S, in S) = string::rindex_from_end, pure;
            rindex(out I, in S, in S, in I) = string::rindex, pure;
            /// Joins the elements of an array, with a string between them.
            join(out S, in S, in P) = string::join, calls, facts restartable keeps_classes;
            /// Cuts the second string at each place of the first, or into characters if that is empty.
            split(out P, in S, in S) = string::split, calls, facts restartable keeps_classes;
            /// Fills in a C-style format from an array.
            sprintf(out S, in S, in P) = string::sprintf, calls, facts restartable keeps_classes;
            sprintf(in P, in P, in P) = string::sprintf_pmc, calls, facts restartable;

            /// Gives the string in upper case.
            upcase(out S, in S) = characters::upcase, throws;
            /// Gives the string in lower case.
            downcase(out S, in S) = characters::downcase, throws;
            /// Gives the string with its first character in upper case and the others in lower.
            titlecase(out S, in S) = characters::titlecase, throws;
            /// Gives the form in which strings that differ only in case are equal.
            foldcase(out S, in S) = characters::foldcase, throws;
            /// Tells whether the character at an offset is in any of the classes of `cclass.pasm`.
            is_cclass(out I, in I, in S, in I) = characters::is_cclass, throws;
            /// Finds the first character in the classes, within an offset and count, or their end.
            find_cclass(out I, in I, in S, in I, in I) = characters::find_cclass, throws;
            /// Finds the first character in none of the classes, likewise.
            find_not_cclass(out I, in I, in S, in I, in I) = characters::find_not_cclass, throws;
            /// Writes a string in ASCII with backslash escapes.
            escape(out S, in S) = characters::escape, throws;
            /// Gives Unicode's composed form, NFC.
            compose(out S, in S) = characters::compose, throws;
            /// Gives the code point that has a Unicode name, or -1.
            find_codepoint(out I, in S) = characters::find_codepoint, pure;
            /// Gives the number of a string's encoding, or -1 for null.
            encoding(out I, in S) = characters::encoding, pure;
            /// Gives the name of the encoding that has a number, or null.
            encodingname(out S, in I) = characters::encodingname, throws;
            /// Gives the number of the encoding that has a name.
            find_encoding(out I, in S) = characters::find_encoding, throws;
            /// Gives the same characters in the encoding that has a number.
            trans_encoding(out S, in S, in I) = characters::trans_encoding, throws;
            /// Answers a question of `stringinfo.pasm` about how a string is stored.
            stringinfo(out I, in S, in I) = string::stringinfo, throws;
            /// Does nothing, since strings never move.
            pin(in S) = string::pin, pure;
            unpin(in S) = string::pin, pure;
        }
    };
}
