/// Freezing and thawing.
#[macro_export]
macro_rules! image_ops {
    ($then:ident) => {
        $then! {
            /// The image of a PMC and everything that it leads to, as a binary string.
            freeze(out S, in P) = image::freeze, calls;
            /// The graph that an image holds.
            thaw(out P, in S) = image::thaw, calls;
            /// The same, for the image in which bytecode holds the results of `:immediate` subs. The array has the subs that they refer to.
            thaw(out P, in S, in P) = image::thaw_sharing, calls;
        }
    };
}
