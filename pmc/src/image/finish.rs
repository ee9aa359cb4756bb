//! The part of a thaw that runs PIR, once the whole graph is there: converters and overrides.

use super::resolve::ThawPlan;
use super::{Fault, ThawOptions};
use crate::heap::{ObjectNumbers, Referents};
use crate::types::ImageThawer;
use crate::{Pmc, Ref, Res, Rooted, Runtime, Value};
use hashbrown::HashMap;
use std::rc::Rc;

/// An object that needs more than its attributes.
// Unrooted: `finish` roots the object and its values before it runs PIR.
#[derive(Default)]
pub struct Unfinished {
    pub object: Pmc,
    pub read_only: bool,
    /// The reference to its code, if it is a sub.
    pub code: Option<Vec<Value>>,
    pub pushed: Vec<Value>,
    pub conversions: Vec<Conversion>,
}

/// A stored value that waits for its converter.
pub struct Conversion {
    pub plan: Rc<ThawPlan>,
    pub field: usize,
    pub converter: usize,
    pub value: Value,
}

impl Unfinished {
    /// What it holds that is not in its slots yet.
    fn held(&self) -> impl DoubleEndedIterator<Item = Value> {
        let converted = self.conversions.iter().map(|conversion| conversion.value);
        converted.chain(self.code.iter().flatten().chain(&self.pushed).copied())
    }
}

/// Puts each after all that it holds, as far as cycles allow, and drops any that `root` does not
/// lead to. The walk does not enter `named`, which are the program's own. No sub is bound yet.
// Unrooted: no PIR runs.
pub fn in_order(root: Pmc, all: Vec<Unfinished>, named: &[Pmc]) -> Vec<Unfinished> {
    enum Step {
        Enter(Pmc),
        Leave(Box<Unfinished>),
    }
    let mut ordered = Vec::with_capacity(all.len());
    let mut waiting: HashMap<Pmc, Unfinished> = all.into_iter().map(|it| (it.object, it)).collect();
    let (mut seen, mut referents) = (ObjectNumbers::default(), Referents::new());
    named.iter().for_each(|&object| _ = seen.earlier(object));
    let mut steps = vec![Step::Enter(root)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Leave(unfinished) => ordered.push(*unfinished),
            Step::Enter(object) if waiting.is_empty() || seen.earlier(object).is_some() => {}
            Step::Enter(object) => {
                if let Some(unfinished) = waiting.remove(&object) {
                    let held = Vec::from_iter(unfinished.held().rev());
                    steps.push(Step::Leave(Box::new(unfinished)));
                    steps.extend(held.into_iter().filter_map(|value| match value {
                        Value::Pmc(held) => Some(Step::Enter(held)),
                        _ => None,
                    }));
                }
                referents.of(object, |held| steps.push(Step::Enter(held)));
            }
        }
    }
    ordered
}

/// Runs the converters and, if `runs_overrides`, the overrides, in the order of `all`.
pub fn finish(
    rt: &Runtime,
    root: Pmc,
    all: &[Unfinished],
    options: &ThawOptions<Pmc>,
    runs_overrides: bool,
) -> Res<()> {
    let held = all.iter().flat_map(|it| it.held().chain([it.object.into()]));
    let converters = options.converters().iter().map(|&converter| converter.into());
    let _kept: Rooted<Value> = held.chain(converters).chain([root.into()]).collect();
    let mut infos = Rooted::<(Pmc, Ref<ImageThawer>)>::new();
    for Unfinished { object, pushed, conversions, .. } in all {
        for Conversion { plan, field, converter, value } in conversions {
            let results = rt.call(options.converters()[*converter], &[*value])?;
            let stored = results.first().ok_or_else(|| Fault::new("its converter gave no result"));
            let stored = stored.and_then(|&result| plan.fields.store(rt, *object, *field, result));
            stored.map_err(|fault| plan.blame(*field, fault).into_thaw_error(rt))?;
        }
        if runs_overrides && let Some(info) = ImageThawer::for_overrides(rt, *object, pushed) {
            infos.push((*object, info));
            object.thaw(rt, info.pmc())?;
            object.visit(rt, info.pmc())?;
        }
    }
    for &(object, info) in &infos {
        object.thawfinish(rt, info.pmc())?;
        if !info.is_used_up() {
            let class = object.class_name();
            let fault = format!("class '{class}' does not shift all that its freeze pushed");
            return Err(Fault::new(fault).into_thaw_error(rt));
        }
    }
    all.iter().filter(|it| it.read_only).for_each(|it| it.object.set_read_only(true));
    Ok(())
}
