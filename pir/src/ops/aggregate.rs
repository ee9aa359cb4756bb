/// Keyed access, and the other operations on arrays, hashes and iterators.
#[macro_export]
macro_rules! aggregate_ops {
    ($then:ident) => {
        $then! {
            /// Reads an element: `value = aggregate[key]`.
            set(out V, in P, in K) = aggregate::get_keyed, calls via get_keyed;
            /// Writes an element: `aggregate[key] = value`.
            set(in P, in K, in V) = aggregate::set_keyed, calls via set_keyed;
            /// Whether there is an element under the key. A null aggregate has none.
            exists(out I, in P, in K) = aggregate::exists, calls;
            /// Whether the PMC, or its element under the key, is neither null nor undefined.
            defined(out I, in P) = aggregate::defined, calls;
            defined(out I, in P, in K) = aggregate::defined_keyed, calls;
            /// Removes an element.
            delete(in P, in K) = aggregate::delete, calls via delete_keyed;
            /// Counts the elements.
            elements(out I, in P) = aggregate::elements, calls via elements;
            /// Adds an element at the end.
            push(in P, in V) = aggregate::push, calls via push;
            /// Removes the last element, and gives it.
            pop(out V, in P) = aggregate::pop, calls via pop;
            /// Adds an element at the start.
            unshift(in P, in V) = aggregate::unshift, calls via unshift;
            /// Removes the first element, or the next of an iterator, and gives it.
            shift(out V, in P) = aggregate::shift, calls via shift;
            /// Puts the second array's elements in the first, at an offset and in place of a count.
            splice(in P, in P, in I, in I) = aggregate::splice, calls via splice;
            /// Gives an iterator over the aggregate.
            iter(out P, in P) = aggregate::iter, calls via get_iter;
            /// Gives the element under a key or, if it is null, a new instance of a class.
            fetch(out P, in P, in V, in V) = aggregate::fetch, calls;
            /// Like `fetch`, but stores the new instance under the key.
            vivify(out P, in P, in V, in V) = aggregate::vivify, calls;
        }
    };
}
