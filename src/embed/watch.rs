//! A hook for the fuzzers in `t/fuzz`, which must stop programs that never end.

use super::Engine;

impl Engine {
    /// Shows `watch` the name of each op before it runs. Only the first watcher counts.
    #[doc(hidden)]
    pub fn watch_ops(&self, watch: impl Fn(&str) + 'static) {
        let vm = &self.0.vm;
        vm.start_observing();
        vm.observer.get_or_init(|| Box::new(move |_, _, pc| watch(pc.info().name)));
    }
}
