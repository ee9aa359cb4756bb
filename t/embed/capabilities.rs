use crate::{message, printed};
use corella::{Capability, Engine, Result};
use std::fs;

fn without(capability: Capability) -> Engine {
    let engine = Engine::new();
    engine.deny(capability);
    engine
}

#[test]
fn with_files_denied_no_op_or_type_reaches_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kept.pir");
    fs::write(&file, ".sub kept\n.end\n").unwrap();
    let method = |class: &str, call: &str| format!("$P0 = new '{class}'\n$P0.{call}");
    let bodies = [
        "$P0 = open path, 'w'".into(),
        "$P0 = fdopen 0, 'r'".into(),
        "$I0 = stat path, 0".into(),
        "$I0 = stat 0, 0".into(),
        method("FileHandle", "'readall'(path)"),
        method("OS", "'unlink'(path)"),
        method("OS", "'rename'(path, path)"),
        method("OS", "'can_read'(path)"),
        method("OS", "'cwd'()"),
        method("OS", "'umask'(18)"),
        method("File", "'exists'(path)"),
        method("MappedByteArray", "'open'(path)"),
        method("PackfileView", "'read_from_file'(path)"),
        format!("$P0 = loadlib 'gziphandle'\n{}", method("GzipHandle", "'open'(path, 'w')")),
        "$P0 = compreg 'PIR'\n$P0.'compile_file'(path)".into(),
        "$P0 = compreg 'PIR'\n$P0.'preprocess'(path)".into(),
        "$P0 = compreg 'PIR'\n$P0 = $P0.'compile'('')\n$P0.'write_to_file'(path)".into(),
    ];
    let engine = without(Capability::Files);
    for body in bodies {
        let body = format!(".const string path = '{}'\n{body}", file.display());
        let refusal = message(printed(&engine, &body));
        assert!(refusal.contains("does not allow access to files"), "{body}: {refusal}");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), ".sub kept\n.end\n");
}

#[test]
fn with_files_denied_code_comes_only_from_where_the_host_says() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let libraries = folder.path().join("libraries");
    fs::create_dir(&libraries).unwrap();
    fs::write(libraries.join("inside.pir"), ".sub s :load\nsay 'inside'\n.end\n").unwrap();
    fs::write(folder.path().join("outside.pir"), ".sub s :load\n.end\n").unwrap();
    let engine = without(Capability::Files);
    engine.search_first(libraries.to_str().unwrap())?;
    let allowed = "load_bytecode 'inside.pir'\n.include 'stat.pasm'\nsay .STAT_ISDIR";
    assert_eq!(printed(&engine, allowed)?, "inside\n2\n");
    let outside = format!("{}/../outside.pir", libraries.display());
    assert!(message(printed(&engine, &format!("load_bytecode '{outside}'"))).contains("find"));
    assert!(message(printed(&engine, &format!(".include '{outside}'"))).contains("No such"));
    engine.load_file(outside)
}

#[test]
fn commands_can_be_denied_and_allowed_again() -> Result<()> {
    let engine = without(Capability::Commands);
    let words = "$P0 = split ' ', 'true'\n$I0 = spawnw $P0";
    for body in ["$I0 = spawnw 'true'", words, "$P0 = open 'true', 'rp'"] {
        assert!(message(printed(&engine, body)).contains("does not allow running commands"));
    }
    engine.allow(Capability::Commands);
    assert_eq!(printed(&engine, "$I0 = spawnw 'exit 1'\nsay $I0")?, "256\n");
    Ok(())
}

#[test]
fn calls_into_c_wait_for_the_host_to_allow_them() -> Result<()> {
    let engine = Engine::new();
    let call = "$P0 = dlfunc $P9, 'abs', 'ii'\n$I0 = $P0(-3)\nsay $I0";
    let others = [
        "$P0 = dlvar $P9, 'environ'",
        "$P0 = new_callback $P9, $P9, 'v'",
        "$P0 = new 'Ptr', 4096",
        "$P0 = new 'ManagedStruct', 8",
        "$P0 = new 'NCI'\n$P0['v'] = 4096",
        "$P0 = new 'StructView', [33; 1; 7]\n$I0 = $P0[4096; 0]",
    ];
    for body in others.into_iter().chain([call]) {
        assert!(message(printed(&engine, body)).contains("does not allow calls into C"), "{body}");
    }
    assert_eq!(printed(&engine, "$P0 = loadlib ''\n$I0 = defined $P0\nsay $I0")?, "0\n");
    engine.allow(Capability::NativeCalls);
    assert_eq!(printed(&engine, call)?, "3\n");
    Ok(())
}
