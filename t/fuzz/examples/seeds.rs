//! Writes a first corpus for each target, from the project's tests. Run it in the project's root.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../parrot"]
mod parrot {
    pub mod samples;
    pub mod writer;
}

use corella::Engine;
use parrot::samples;
use std::error::Error;
use std::fs;
use std::path::PathBuf;

const SOURCES: [&str; 7] = [
    "t/op",
    "t/oo",
    "t/jit",
    "t/pmc",
    "t/cases/behaviour",
    "docs/examples",
    "pir/tests/toolkit/golden",
];
const IMAGES: [&str; 2] = ["t/image/closure-version-1.image", "pmc/tests/image/version-1.image"];
const STREAMS: [&str; 2] = ["t/harness/streams-as-perl.txt", "t/harness/streams-beyond-perl.txt"];

/// An image of a new object of this class, and of one with something in it.
fn images_of(engine: &Engine, class: &str) -> corella::Result<[Vec<u8>; 2]> {
    let object = engine.new_object(class)?;
    let blank = engine.freeze(&object)?;
    _ = engine.set(&object, 1, 2.5);
    _ = engine.set(&object, "a", &object);
    _ = engine.set(&object, 0, "é");
    Ok([blank, engine.freeze(&object)?])
}

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds FOLDER")?);
    let mut count = 0;
    let mut add = |target: &str, seed: &[u8]| {
        count += 1;
        fs::create_dir_all(corpus.join(target))?;
        fs::write(corpus.join(target).join(format!("seed-{count}")), seed)
    };

    let engine = Engine::new();
    for folder in SOURCES {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let Ok(program) = engine.compile_file(&path) else { continue };
            let source = fs::read(&path)?;
            add("source", &source)?;
            add("program", &source)?;
            add("bytecode", &program.to_bytes())?;
        }
    }
    for path in IMAGES {
        add("thaw", &fs::read(path)?)?;
    }
    for line in fs::read_to_string("t/image/attributes-version-1.txt")?.lines() {
        let class = line.split(' ').next().unwrap_or_default();
        for image in images_of(&engine, class).into_iter().flatten() {
            add("thaw", &image)?;
        }
    }
    for machine in parrot::writer::MACHINES {
        for mut file in [samples::calls(), samples::constants()] {
            add("parrot", &file.to_bytes(machine))?;
        }
        for (graph, root) in [samples::core_types(), samples::objects()] {
            add("parrot", &graph.image(machine, &root))?;
        }
    }
    add(
        "json",
        r#"{"a": [1, -2.5e3, true, null], "é\n\ud83d\ude00": 18446744073709551616}"#.as_bytes(),
    )?;
    for path in STREAMS {
        for (_, stream) in fs::read_to_string(path)?.lines().filter_map(|row| row.split_once("<- "))
        {
            add("tap", stream.replace('|', "\n").as_bytes())?;
        }
    }
    Ok(())
}
