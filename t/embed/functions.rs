use crate::{engine_with, message, printed};
use corella::{Engine, Error, Result, Value, Values};

const SUBS: &str = "
.sub fail
    $P0 = new 'Exception'
    $P0 = 'inner'
    setattribute $P0, 'payload', 5
    throw $P0
.end
.sub leave
    $P0 = get_global 'way_out'
    $P0()
.end
.sub again
    $P0 = get_global 'again'
    apply($P0)
.end
";

fn engine() -> Result<Engine> {
    let engine = engine_with(SUBS);
    engine.define_function("apply", |engine, sub: Value| engine.call::<Values>(&sub, ()))?;
    engine.define_function("attempt", |engine, sub: Value| {
        Ok(engine.call::<()>(&sub, ()).err().map(|error| error.to_string()))
    })?;
    Ok(engine)
}

/// The message of what `code` throws.
fn caught(engine: &Engine, code: &str) -> Result<String> {
    printed(
        engine,
        &format!("push_eh caught\n{code}\n.return ()\ncaught:\n.get_results ($P9)\nprint $P9"),
    )
}

#[test]
fn a_closure_takes_and_returns_typed_values() -> Result<()> {
    let engine = engine()?;
    engine.define_function("cut", |_, (text, at): (String, Option<usize>)| {
        let (left, right) = text.split_at(at.unwrap_or(1));
        Ok((right.to_owned(), left.to_owned()))
    })?;
    assert_eq!(printed(&engine, "($S0, $S1) = cut(123)\nprint $S0\nprint $S1")?, "231");
    assert!(caught(&engine, "cut()")?.starts_with("too few positional"));
    assert!(caught(&engine, "cut(1, 2, 3)")?.starts_with("too many positional"));
    assert!(caught(&engine, "cut(1, 'x' => 2)")?.starts_with("too many named"));
    Ok(())
}

#[test]
fn an_error_or_a_panic_in_a_closure_is_an_exception() -> Result<()> {
    let engine = engine()?;
    engine.define_function("refuse", |_, ()| Err::<(), _>(Error::new("no")))?;
    engine.define_function("quit", |_, ()| Err::<(), _>(Error::Exit(4)))?;
    engine.define_function("crash", |_, ()| -> Result<()> { panic!("oh") })?;
    assert_eq!(caught(&engine, "refuse()")?, "no");
    assert_eq!(caught(&engine, "crash()")?, "A Rust function panicked: oh");
    assert_eq!(printed(&engine, "quit()"), Err(Error::Exit(4)));
    Ok(())
}

#[test]
fn a_closure_sees_an_exception_before_its_caller_does() -> Result<()> {
    let engine = engine()?;
    let find = "$P0 = get_global 'fail'\n";
    assert_eq!(
        caught(&engine, &format!("{find}$S0 = attempt($P0)\nprint $S0\ndie ' outer'"))?,
        "inner outer"
    );
    let passed_on =
        "push_eh caught\napply($P0)\ncaught:\n.get_results ($P1)\n$P1 = $P1['payload']\nprint $P1";
    assert_eq!(printed(&engine, &format!("{find}{passed_on}"))?, "5");
    assert!(printed(&engine, "push_eh end\n$S0 = attempt(1)\nprint $S0\nend:")?.contains("invoke"));
    Ok(())
}

#[test]
fn a_continuation_leaves_a_closure_that_ignores_it() -> Result<()> {
    let body = "$P0 = new 'Continuation'\nset_label $P0, out\nset_global 'way_out', $P0\n\
                $P1 = get_global 'leave'\nattempt($P1)\nprint 'returned '\n\
                out:\npush_eh end\nprint 'out'\ndie 'caught here'\nend:";
    assert_eq!(printed(&engine()?, body)?, "out");
    Ok(())
}

#[test]
fn endless_recursion_through_a_closure_is_an_exception() -> Result<()> {
    let engine = engine()?;
    engine.set_torture(false);
    assert_eq!(message(printed(&engine, "again()")), "maximum recursion depth exceeded");
    Ok(())
}
