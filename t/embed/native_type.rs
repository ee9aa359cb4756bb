use crate::{engine_with, message, printed};
use corella::Error;
use corella::native::*;

/// Adds up what is pushed on it.
#[pmc_type]
pub struct Tally {
    total: Cell<i64>,
    label: Field<Str>,
}

#[pmc_impl]
impl Tally {
    #[vtable]
    fn get_integer(this: Ref<Self>, _: &Runtime) -> i64 {
        this.total.get()
    }

    #[vtable]
    fn push(this: Ref<Self>, rt: &Runtime, amount: pmc::Value) -> Res<()> {
        amount.to_int(rt).map(|amount| Self::add(this, rt, amount))
    }

    #[method]
    fn add(this: Ref<Self>, _: &Runtime, amount: i64) {
        this.total.set(this.total.get().checked_add(amount).expect("a fault in the type"));
    }
}

fn define_tally(engine: &corella::Engine) -> corella::Result<()> {
    // SAFETY: it keeps handles only in its fields, and borrows nothing across a call.
    unsafe { engine.define::<Tally>() }
}

#[test]
fn pir_subclasses_clones_and_freezes_an_embedders_type() -> corella::Result<()> {
    let engine = engine_with("");
    define_tally(&engine)?;
    let body = "
        $P0 = subclass 'Tally', 'Owned'
        addattribute $P0, 'owner'
        $P1 = new 'Owned'
        setattribute $P1, 'label', 'oats'
        setattribute $P1, 'owner', 'mill'
        $P1.'add'(2)
        $P2 = clone $P1
        $P2.'add'(3)
        $S0 = freeze $P2
        $P3 = thaw $S0
        set_global 'thawed', $P3
        $I0 = $P1
        print $I0";
    assert_eq!(printed(&engine, body)?, "2");
    let thawed = engine.global("thawed")?;
    assert_eq!(engine.attribute::<String>(&thawed, "owner")?, "mill");
    let look = |it: &Tally| (it.total.get(), it.label.get().to_string());
    // SAFETY: `look` only copies from the struct.
    let fields = unsafe { engine.with_native(&thawed, look) };
    assert_eq!(fields?, (5, "oats".into()));
    assert!(message(define_tally(&engine)).contains("already"));
    Ok(())
}

#[test]
fn a_panic_in_a_native_type_poisons_the_engine() -> corella::Result<()> {
    let engine = engine_with("");
    define_tally(&engine)?;
    let tally = engine.new_object("Tally")?;
    let add = || engine.call_method::<()>(&tally, "add", i64::MAX);
    add()?;
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(add)).is_err());
    assert_eq!(engine.read::<i64>(&tally), Err(Error::Poisoned));
    Ok(())
}

/// A loop that is hot, and so compiled, long before `step` is given the largest int.
fn hot_loop(step: &str) -> String {
    format!(
        "$P0 = new 'Tally'\nagain:\n$I1 = $I0 / 200000\n$I1 *= {}\n$I1 += 1\n{step}\n\
         inc $I0\nif $I0 < 300000 goto again",
        i64::MAX - 1
    )
}

#[test]
fn a_panic_in_a_closure_is_an_exception_in_hot_code_too() -> corella::Result<()> {
    let engine = corella::Engine::new();
    define_tally(&engine)?;
    engine.define_function("check", |_, amount: i64| match amount {
        1 => Ok(()),
        _ => panic!("too much"),
    })?;
    let outcome = printed(&engine, &hot_loop("check($I1)"));
    assert_eq!(message(outcome), "A Rust function panicked: too much");
    Ok(())
}

fn panics_and_poisons(step: &str) -> corella::Result<()> {
    let engine = corella::Engine::new();
    define_tally(&engine)?;
    let run = || printed(&engine, &hot_loop(step));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err());
    assert_eq!(printed(&engine, ""), Err(Error::Poisoned));
    Ok(())
}

#[test]
fn a_panic_in_a_method_reaches_the_host_from_hot_code() -> corella::Result<()> {
    panics_and_poisons("$P0.'add'($I1)")
}

#[test]
fn a_panic_in_a_vtable_entry_reaches_the_host_from_hot_code() -> corella::Result<()> {
    panics_and_poisons("push $P0, $I1")
}

/// Counts how often it is read, and converts its operand afterwards, so it is not restartable.
#[pmc_type]
pub struct Turnstile {
    passes: Cell<i64>,
}

#[pmc_impl]
impl Turnstile {
    #[vtable]
    fn get_keyed(this: Ref<Self>, rt: &Runtime, key: Value, want: Kind) -> Res<Value> {
        this.passes.set(this.passes.get() + 1);
        key.convert(rt, want)
    }
}

#[test]
fn an_entry_that_is_not_declared_restartable_runs_once_in_hot_code() -> corella::Result<()> {
    let engine = engine_with(".namespace ['Late']\n.sub get_integer :vtable\n.return (1)\n.end");
    // SAFETY: it keeps no handle, and borrows nothing across a call.
    unsafe { engine.define::<Turnstile>()? };
    let body = "
        $P0 = new 'Turnstile'
        $P1 = box 1
        $P2 = newclass 'Late'
        $P2 = new $P2
        $P3 = new 'ResizablePMCArray'
        push $P3, $P1
        push $P3, $P2
      again:
        $I2 = $I0 / 200000
        $P1 = $P3[$I2]
        $I1 = $P0[$P1]
        inc $I0
        if $I0 < 200010 goto again
        $I0 = getattribute $P0, 'passes'
        print $I0";
    assert_eq!(printed(&engine, body)?, "200010");
    Ok(())
}

#[test]
fn a_drop_that_the_collector_runs_cannot_enter_the_engine() -> corella::Result<()> {
    struct Caller(corella::Engine, std::sync::mpsc::Sender<Option<Error>>);
    impl Drop for Caller {
        fn drop(&mut self) {
            self.1.send(self.0.value("made while collecting").err()).unwrap();
        }
    }
    let (engine, (sender, outcomes)) = (corella::Engine::new(), std::sync::mpsc::channel());
    // A stale word on the stack may keep one or two.
    for _ in 0..20 {
        let caller = Caller(engine.clone(), sender.clone());
        engine.function("unused", move |_, ()| Ok(size_of_val(&caller)))?;
    }
    engine.collect_garbage()?;
    assert_eq!(outcomes.try_recv(), Ok(Some(Error::Poisoned)));
    assert_eq!(engine.read::<i64>(&7.into()), Ok(7));
    Ok(())
}
