//! The front end: any text is refused with a message, or compiles to a sound program.

#![no_main]

use corella::pir::{Includes, NoIncludes, Source, Syntax, compile, disassemble};

/// Every `.include` gives this text.
struct Included<'a>(&'a [u8]);

impl Includes for Included<'_> {
    fn find(&self, name: &str, _: &str) -> Result<Source, String> {
        Ok(Source::new(name, self.0))
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut files = input.splitn(2, |&byte| byte == 0);
    let source = Source::new("main.pir", files.next().unwrap_or_default());
    let included = Included(files.next().unwrap_or_default());
    let syntax = if input.starts_with(b"#pasm") { Syntax::Pasm } else { Syntax::Pir };
    match compile(&source, syntax, &included) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(program) => {
            corella_fuzz::check_tools(&program);
            let listing = disassemble(&program);
            if let Err(error) =
                compile(&Source::new("listing", &*listing), Syntax::Pir, &NoIncludes)
            {
                panic!("the listing does not compile:\n{listing}\n{error}");
            }
        }
    }
});
