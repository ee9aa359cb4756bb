use crate::{engine_with, message, printed};
use corella::{Engine, Error, Result, pir};

#[test]
fn exceptions_and_exit_are_results_and_the_engine_goes_on() -> Result<()> {
    let engine = engine_with("");
    let thrown = "$P0 = new 'Exception'\n$P0 = 'boom'\nsetattribute $P0, 'payload', 9\nthrow $P0";
    let Err(Error::Exception(exception)) = printed(&engine, thrown) else { panic!("no exception") };
    assert_eq!(exception.message, "boom");
    assert!(exception.backtrace.contains("'main'"), "{exception:?}");
    assert_eq!(engine.attribute::<i64>(&engine.last_exception(), "payload")?, 9);
    assert_eq!(printed(&engine, "exit 3"), Err(Error::Exit(3)));
    assert!(message(printed(&engine, "no such op")).contains("line 2"));
    assert!(message(engine.load_file("no/such/file.pir")).starts_with("Cannot read"));
    assert_eq!(printed(&engine, "push_eh caught\ndie 'x'\ncaught:\nprint 'on'")?, "on");
    Ok(())
}

#[test]
fn run_and_load_each_run_their_own_subs() -> Result<()> {
    let source = ".sub a :load\nprint 'load '\n.end\n.sub b :init\nprint 'init '\n.end\n\
                  .sub c :main\n.param pmc args\n$S0 = join ',', args\nprint $S0\n.end";
    let engine = engine_with("");
    let (output, folder) = (engine.capture_output()?, tempfile::tempdir().unwrap());
    let program = engine.compile("abc.pir", source)?;
    corella::save_program(&program, folder.path().join("abc.pbc"))?;
    engine.run(program.clone(), &["abc", "1"])?;
    engine.run(engine.compile("any", program.to_bytes())?, &["abc", "2"])?;
    assert_eq!(output.take_text(), "init abc,1init abc,2");
    engine.search_first(folder.path().to_str().unwrap())?;
    (0..2).try_for_each(|_| engine.load_library("abc.pbc"))?;
    assert_eq!(output.take_text(), "load ");
    Ok(())
}

#[test]
fn a_bad_edit_is_refused_before_anything_runs() -> Result<()> {
    let engine = Engine::new();
    let mut program = engine.compile("bad.pir", ".sub main\nsay 1\n.end")?;
    program.subs[0].name = pir::StringId(99);
    assert!(engine.load(program.clone()).is_err());
    assert!(engine.run(program, &["bad"]).is_err());
    Ok(())
}

#[test]
fn a_closed_pipe_fails_the_call_whatever_handler_there_is() -> Result<()> {
    let (engine, (reader, writer)) = (Engine::new(), std::io::pipe().unwrap());
    drop(reader);
    engine.redirect_output(writer)?;
    let endless = ".sub main\npush_eh again\nagain:\nsay 'a line of output'\ngoto again\n.end";
    assert_eq!(message(engine.run_source(endless)), "Write error: Broken pipe");
    assert_eq!(printed(&engine, "print 'alive'")?, "alive");
    Ok(())
}

#[test]
fn dropping_an_engine_flushes_its_files() -> Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let engine =
        engine_with(".sub log\n.param string to\n$P0 = open to, 'w'\nprint $P0, 'kept'\n.end");
    // A closure that holds a value must not keep the engine alive.
    let log = engine.global("log")?;
    engine.call::<()>(&log, file.path().to_str())?;
    engine.define_function("get_log", move |_, ()| Ok(log.clone()))?;
    drop(engine);
    assert_eq!(std::fs::read(file.path()).unwrap(), b"kept");
    Ok(())
}
