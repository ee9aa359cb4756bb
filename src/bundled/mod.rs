//! PIR that ships inside the binary: files for `.include`, and libraries for `load_bytecode`.

/// Looks `$name` up among the listed files of a folder beside this one.
macro_rules! lookup {
    ($name:expr, $folder:literal, [$($file:literal,)*]) => {
        match $name {
            $($file => Some(include_str!(concat!($folder, "/", $file))),)*
            _ => None,
        }
    };
}

/// The text of an include file, such as `test_more.pir`.
pub fn include(name: &str) -> Option<&'static str> {
    lookup!(
        name,
        "include",
        [
            "call_bits.pasm",
            "cclass.pasm",
            "cloneflags.pasm",
            "datatypes.pasm",
            "dlopenflags.pasm",
            "errors.pasm",
            "except_severity.pasm",
            "except_types.pasm",
            "fp_equality.pasm",
            "green_threads.pir",
            "hash_key_type.pasm",
            "hllmacros.pir",
            "iglobals.pasm",
            "interpcores.pasm",
            "interpdebug.pasm",
            "interpflags.pasm",
            "interpinfo.pasm",
            "interptrace.pasm",
            "iterator.pasm",
            "libpaths.pasm",
            "longopt.pasm",
            "packfile_annotation_keytype.pasm",
            "packfile_segments.pasm",
            "parrot_version.pir",
            "pattern_ops.pasm",
            "pmctypes.pasm",
            "signal.pasm",
            "socket.pasm",
            "stat.pasm",
            "stdio.pasm",
            "stringinfo.pasm",
            "sysinfo.pasm",
            "test_more.pir",
            "timer.pasm",
            "tm.pasm",
            "warnings.pasm",
        ]
    )
}

/// The source of a library, by the name of its PIR file, such as `Test/More.pir`.
pub fn library(name: &str) -> Option<&'static str> {
    lookup!(
        name,
        "library",
        [
            "String/Utils.pir",
            "Test/Builder.pir",
            "Test/Builder/Output.pir",
            "Test/Builder/Report.pir",
            "Test/Builder/Test.pir",
            "Test/Builder/TestPlan.pir",
            "Test/Builder/Tester.pir",
            "Test/More.pir",
            "Test/More/Deep.pir",
            "Test/More/Flow.pir",
            "Test/More/Match.pir",
            "Test/More/Pattern.pir",
            "Test/More/Pattern/Cursor.pir",
            "Test/More/Pattern/Quantifiers.pir",
            "Test/More/Pattern/Sets.pir",
            "Test/More/Text.pir",
            "Test/More/Throws.pir",
            "Test/More/Values.pir",
            "config.pir",
            "data_json/data_json.pir",
            "parrot/parrot.pir",
            "parrotlib.pir",
        ]
    )
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    fn check_folder(root: &Path, folder: &Path, lookup: fn(&str) -> Option<&'static str>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                check_folder(root, &path, lookup);
            } else {
                let name = path.strip_prefix(root).unwrap().to_str().unwrap();
                assert_eq!(lookup(name), Some(&*fs::read_to_string(&path).unwrap()), "{name}");
            }
        }
    }

    #[test]
    fn every_file_is_listed() {
        let bundled = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bundled");
        let (includes, libraries) = (bundled.join("include"), bundled.join("library"));
        check_folder(&includes, &includes, super::include);
        check_folder(&libraries, &libraries, super::library);
    }
}
