//! Calls and returns, in their short, long and written-out forms.

use super::Lowered;
use super::body::Body;
use crate::compile::error::fault;
use crate::compile::syntax::{Call, Item, Rule, Term, Token};
use crate::{Argument, ArgumentFlags, Constant, Kind, Operand};

/// What lies between `.begin_call`, `.begin_return` or `.begin_yield` and its end.
pub struct LongForm<'a> {
    /// `call`, `return` or `yield`.
    kind: &'a str,
    invocant: Option<Token<'a>>,
    /// The values to pass or, once the call is made, the results.
    items: Vec<Argument>,
    made: Option<Made>,
}

enum Made {
    /// The index of a call instruction, whose last operand will be the results.
    Call(usize),
    /// A call with its own return continuation, which needs a `get_results`.
    Invoke,
}

fn list(mut arguments: Vec<Argument>) -> Operand {
    // Nothing after a named argument can be positional, so a bare `:named` there takes its spelling.
    let is_named = |one: &Argument| one.effective_name().is_some() || one.effective_flags().named;
    let first_named = arguments.iter().position(is_named).unwrap_or(arguments.len());
    for argument in &mut arguments[first_named..] {
        argument.flags = argument.effective_flags();
    }
    Operand::List(arguments.into())
}

impl<'a> Body<'_, 'a> {
    pub fn call(&mut self, call: &'a Call<'a>) -> Lowered<'a> {
        let arguments = self.list(&call.arguments, false)?;
        let results = call.results.as_ref().map(|items| self.list(items, true)).transpose()?;
        self.emit_call(call.invocant, call.callee, arguments, results)
    }

    /// With no `results` it is a tail call.
    fn emit_call(
        &mut self,
        invocant: Option<Token<'a>>,
        callee: Token<'a>,
        arguments: Operand,
        results: Option<Operand>,
    ) -> Lowered<'a> {
        if let Some(invocant) = invocant {
            let (object, method) = (self.invocant(invocant)?, self.method(callee)?);
            return match results {
                Some(results) => self.emit("call_method", [object, method, arguments, results]),
                None => self.emit("tail_call_method", [object, method, arguments]),
            };
        }
        match (self.callee(callee)?, results) {
            (name @ Operand::Str(_), Some(results)) => {
                self.emit_known("call_named", [name, arguments, results]);
            }
            (name @ Operand::Str(_), None) => self.emit_known("tail_call_named", [name, arguments]),
            (sub, Some(results)) => self.emit_known("call", [sub, arguments, results]),
            (sub, None) => self.emit_known("tail_call", [sub, arguments]),
        }
        Ok(())
    }

    /// A PMC, or the name to look up at run time.
    fn callee(&mut self, token: Token<'a>) -> Lowered<'a, Operand> {
        let name = match self.lookup(token)? {
            None => self.unit.string(token)?,
            Some(Operand::Str(name)) => name,
            Some(pmc) if pmc.kind() == Some(Kind::Pmc) => return Ok(pmc),
            Some(_) => return fault(token.text, "Sub isn't a PMC"),
        };
        Ok(match self.unit.subs.called(name, self.id) {
            Some(sub) if !self.lexical_names.contains(&name) => {
                self.unit.program.constant(Constant::Sub(sub)).into()
            }
            _ => Operand::Str(name),
        })
    }

    fn invocant(&mut self, token: Token<'a>) -> Lowered<'a, Operand> {
        match self.value(token)? {
            pmc if pmc.kind() == Some(Kind::Pmc) => Ok(pmc),
            _ => fault(token.text, "object isn't a PMC"),
        }
    }

    fn method(&mut self, token: Token<'a>) -> Lowered<'a, Operand> {
        let name = token.text;
        match self.lookup(token)? {
            Some(method) if matches!(method.kind(), Some(Kind::Str | Kind::Pmc)) => Ok(method),
            Some(_) => fault(name, "a method must be a string or a PMC"),
            None => fault(name, format!("Bareword method name '{name}' not allowed in PIR")),
        }
    }

    pub fn transfer(&mut self, directive: &'a str, items: &'a [Item<'a>]) -> Lowered<'a> {
        let values = self.list(items, directive == "get_results")?;
        self.emit_transfer(directive, values);
        Ok(())
    }

    fn emit_transfer(&mut self, directive: &str, values: Operand) {
        match directive {
            "return" => self.emit_known("return_values", [values]),
            "yield" => {
                self.sub().flags.coroutine = true;
                self.emit_known("yield_values", [values]);
            }
            _ => self.emit_known("get_results", [values]),
        }
    }

    fn list(&mut self, items: &'a [Item<'a>], receives: bool) -> Lowered<'a, Operand> {
        let mut arguments = Vec::with_capacity(items.len());
        for item in items {
            arguments.push(self.argument(item, receives)?);
        }
        Ok(list(arguments))
    }

    fn argument_value(&mut self, token: Token<'a>, receives: bool) -> Lowered<'a, Operand> {
        if receives { self.register(token).map(Operand::Register) } else { self.value(token) }
    }

    fn argument_name(&mut self, token: Token<'a>, receives: bool) -> Lowered<'a, Operand> {
        match self.value(token)? {
            name @ Operand::Str(_) => Ok(name),
            name if name.kind() == Some(Kind::Str) && !receives => Ok(name),
            _ => fault(token.text, "a named argument's name must be a string"),
        }
    }

    pub fn argument(&mut self, item: &'a Item<'a>, receives: bool) -> Lowered<'a, Argument> {
        let mut argument = Argument::from(self.argument_value(item.value, receives)?);
        let flags = &mut argument.flags;
        for flag in &item.flags {
            match (flag.name, &flag.values[..], receives) {
                (":flat", [], false) | (":slurpy", [], true) => flags.spread = true,
                (":optional", [], true) => flags.optional = true,
                (":opt_flag", [], true) => flags.opt_flag = true,
                (":call_sig", [], _) => flags.call_sig = true,
                (":named", [], _) => flags.named = true,
                (":named", [_], true) if argument.name.is_some() => {
                    return fault(flag.name, "Named parameter with more than one name");
                }
                (":named", &[Term::Value(name)], _) => {
                    argument.name = Some(self.argument_name(name, receives)?);
                }
                (":unique_reg" | ":invocant", [], _) => {}
                _ => return fault(flag.name, format!("syntax error, unexpected {}", flag.name)),
            }
        }
        // As on Parrot, a parameter with a name takes one argument, even if it is `:slurpy`.
        flags.spread &= !(receives && argument.name.is_some());
        // A bare `:named` names a parameter after its variable, and leaves an argument positional.
        if flags.named && !flags.spread {
            flags.named = !receives && argument.name.is_none();
            if argument.name.is_none() {
                argument.name = Some(Operand::Str(self.unit.program.string(item.value.text)));
            }
        }
        checked(argument, item.value.text)
    }

    /// `set_args "flags", values...` and its kin.
    pub fn flagged_list(&mut self, op: &'a str, terms: &'a [Term<'a>]) -> Lowered<'a> {
        let receives = op.starts_with("get");
        let tokens = terms.iter().map(|term| match term {
            Term::Value(token) => Ok(*token),
            _ => fault(op, format!("syntax error, {op} takes no key")),
        });
        let tokens: Vec<_> = tokens.collect::<Result<_, _>>()?;
        let [Token { rule: Rule::string, text }, ref values @ ..] = tokens[..] else {
            return fault(op, format!("syntax error, {op} starts with a string of flags"));
        };
        let words: Vec<_> =
            text.split(['"', '\'', '(', ')', ',', ' ']).filter(|word| !word.is_empty()).collect();
        if words.len() != values.len() {
            let (flags, values) = (words.len(), values.len());
            return fault(text, format!("syntax error, {flags} flags for {values} values"));
        }
        let (mut arguments, mut name) = (Vec::new(), None);
        for (word, &token) in words.into_iter().zip(values) {
            let Ok(Operand::Int(given)) = crate::compile::literal::integer(word) else {
                return fault(word, format!("syntax error, '{word}' is not a number"));
            };
            let mut flags = ArgumentFlags::from_bits(given);
            if flags.named && !flags.spread && name.is_none() {
                name = Some(self.argument_name(token, receives)?);
                continue;
            }
            flags.named &= flags.spread;
            flags.optional &= receives;
            flags.opt_flag &= receives;
            let value = self.argument_value(token, receives)?;
            arguments.push(checked(Argument { value, name: name.take(), flags }, token.text)?);
        }
        if name.is_some() {
            return fault(text, "syntax error, a name has no value after it");
        }
        self.emit_known(op, [list(arguments)]);
        Ok(())
    }

    pub fn long_form(&mut self, directive: &'a str, items: &'a [Item<'a>]) -> Lowered<'a> {
        let misplaced = || fault(directive, format!("syntax error, unexpected .{directive}"));
        let Some(mut form) = self.long_form.take() else {
            let Some(kind) = directive.strip_prefix("begin_") else { return misplaced() };
            self.long_form = Some(LongForm { kind, invocant: None, items: Vec::new(), made: None });
            return Ok(());
        };
        let outcome = match (form.kind, directive, &form.made) {
            ("call", "end_call", &Some(Made::Call(at))) => {
                if let Some(results) = self.code[at].operands.last_mut() {
                    *results = list(form.items);
                }
                return Ok(());
            }
            ("call", "end_call", Some(Made::Invoke))
            | ("return", "end_return", _)
            | ("yield", "end_yield", _) => {
                self.emit_transfer(form.kind, list(form.items));
                return Ok(());
            }
            ("call", "set_arg", None)
            | ("call", "get_result", Some(_))
            | ("return", "set_return", _)
            | ("yield", "set_yield", _) => {
                self.argument(&items[0], form.made.is_some()).map(|item| form.items.push(item))
            }
            ("call", "invocant", None) => {
                form.invocant = Some(items[0].value);
                Ok(())
            }
            ("call", "call" | "meth_call" | "nci_call", None) => self.long_call(&mut form, items),
            _ => misplaced(),
        };
        self.long_form = Some(form);
        outcome
    }

    /// `.call callee` or `.call callee, continuation`.
    fn long_call(&mut self, form: &mut LongForm<'a>, items: &'a [Item<'a>]) -> Lowered<'a> {
        let (callee, mut arguments) = (items[0].value, std::mem::take(&mut form.items));
        form.made = Some(Made::Invoke);
        let Some(continuation) = items.get(1) else {
            self.emit_call(form.invocant, callee, list(arguments), Some(list(Vec::new())))?;
            form.made = Some(Made::Call(self.code.len() - 1));
            return Ok(());
        };
        let continuation = self.value(continuation.value)?;
        if let Some(invocant) = form.invocant {
            let (object, method) = (self.invocant(invocant)?, self.method(callee)?);
            arguments.insert(0, object.clone().into());
            self.emit_known("set_args", [list(arguments)]);
            return self.emit("callmethod", [object, method, continuation]);
        }
        let mut sub = self.callee(callee)?;
        if let Operand::Str(_) = sub {
            let found = Operand::Register(self.sub().new_register(Kind::Pmc));
            self.emit("find_sub_not_null", [found.clone(), sub])?;
            sub = found;
        }
        self.emit_known("set_args", [list(arguments)]);
        self.emit("invoke", [sub, continuation])
    }
}

fn checked(argument: Argument, at: &str) -> Lowered<'_, Argument> {
    argument.flaw().map_or(Ok(argument), |message| fault(at, message))
}
