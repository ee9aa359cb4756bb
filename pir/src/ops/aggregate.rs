/// Keyed access, and the other operations on arrays, hashes and iterators.
#[macro_export]
macro_rules! aggregate_ops {
    ($then:ident) => {
        $then! {
            /// Reads an element: `value = aggregate[key]`.
            set(out V, in P, in K) = aggregate::get_keyed, calls via get_keyed,
                facts restartable keeps_classes, forms keyed::Get;
            /// Writes an element: `aggregate[key] = value`.
            set(in P, in K, in V) = aggregate::set_keyed, calls via set_keyed,
                facts restartable, forms keyed::Set;
            /// Whether there is an element under the key. A null aggregate has none.
            exists(out I, in P, in K) = aggregate::exists, calls,
                facts restartable keeps_classes, forms keyed::Exists;
            /// Whether the PMC, or its element under the key, is neither null nor undefined.
            defined(out I, in P) = aggregate::defined, calls,
                facts restartable keeps_classes, forms queries::Defined;
            defined(out I, in P, in K) = aggregate::defined_keyed, calls,
                facts restartable keeps_classes;
            /// Removes an element.
            delete(in P, in K) = aggregate::delete, calls via delete_keyed,
                facts restartable keeps_classes, forms keyed::Delete;
            /// Counts the elements.
            elements(out I, in P) = aggregate::elements, calls via elements,
                facts restartable keeps_classes, forms arrays::Elements;
            /// Adds an element at the end.
            push(in P, in V) = aggregate::push, calls via push,
                facts restartable keeps_classes, forms arrays::Push;
            /// Removes the last element, and gives it.
            pop(out V, in P) = aggregate::pop, calls via pop,
                facts restartable keeps_classes, forms arrays::Pop;
            /// Adds an element at the start.
            unshift(in P, in V) = aggregate::unshift, calls via unshift,
                facts restartable keeps_classes, forms arrays::Prepend;
            /// Removes the first element, or the next of an iterator, and gives it.
            shift(out V, in P) = aggregate::shift, calls via shift,
                facts restartable keeps_classes, forms iterators::Shift;
            /// Puts the second array's elements in the first, at an offset and in place of a count.
            splice(in P, in P, in I, in I) = aggregate::splice, calls via splice,
                facts restartable keeps_classes;
            /// Gives an iterator over the aggregate.
            iter(out P, in P) = aggregate::iter, calls via get_iter,
                facts restartable keeps_classes, forms iterators::Iterate;
            /// Gives the element under a key or, if it is null, a new instance of a class.
            fetch(out P, in P, in V, in V) = aggregate::fetch, calls, facts restartable keeps_classes;
            /// Like `fetch`, but stores the new instance under the key.
            vivify(out P, in P, in V, in V) = aggregate::vivify, calls, facts restartable;
        }
    };
}
