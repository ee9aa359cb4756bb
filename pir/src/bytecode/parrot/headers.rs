//! The subs among a file's constants, and what their headers say.

use super::{Loaded, Loader, string_id};
use crate::*;
use parrot_image::{self as image, Body, Datum, ObjectId, Reference, Type};
use std::ops::Range;

/// The bits of `pf_flags`.
const ANON: i64 = 0x8;
const LOAD: i64 = 0x20;
/// The bits of `comp_flags`.
const METHOD: i64 = 0x4;
const INIT: i64 = 0x400;
const NS_ENTRY: i64 = 0x800;

const FIRST_VTABLE_ENTRY: i64 = 9;
/// In the order of their numbers.
const VTABLE_ENTRIES: &str = "\
    absolute add add_attribute add_float add_int add_method add_parent add_role \
    add_vtable_override assign_pmc assign_string_native clone clone_pmc cmp cmp_num cmp_pmc \
    cmp_string concatenate concatenate_str decrement defined defined_keyed defined_keyed_int \
    defined_keyed_str delete_keyed delete_keyed_int delete_keyed_str destroy divide divide_float \
    divide_int does does_pmc elements exists_keyed exists_keyed_int exists_keyed_str find_method \
    floor_divide floor_divide_float floor_divide_int freeze get_attr_keyed get_attr_str get_bool \
    get_class get_integer get_integer_keyed get_integer_keyed_int get_integer_keyed_str get_iter \
    get_namespace get_number get_number_keyed get_number_keyed_int get_number_keyed_str get_pmc \
    get_pmc_keyed get_pmc_keyed_int get_pmc_keyed_str get_pointer get_pointer_keyed \
    get_pointer_keyed_int get_pointer_keyed_str get_repr get_string get_string_keyed \
    get_string_keyed_int get_string_keyed_str hashvalue i_absolute i_add i_add_float i_add_int \
    i_concatenate i_concatenate_str i_divide i_divide_float i_divide_int i_floor_divide \
    i_floor_divide_float i_floor_divide_int i_modulus i_modulus_float i_modulus_int i_multiply \
    i_multiply_float i_multiply_int i_neg i_repeat i_repeat_int i_subtract i_subtract_float \
    i_subtract_int increment init init_int init_pmc inspect inspect_str instantiate invoke \
    is_equal is_equal_num is_equal_string is_same isa isa_pmc mark modulus modulus_float \
    modulus_int morph multiply multiply_float multiply_int name neg pop_float pop_integer \
    pop_pmc pop_string push_float push_integer push_pmc push_string remove_attribute \
    remove_method remove_parent remove_role remove_vtable_override repeat repeat_int \
    set_attr_keyed set_attr_str set_bool set_integer_keyed set_integer_keyed_int \
    set_integer_keyed_str set_integer_native set_number_keyed set_number_keyed_int \
    set_number_keyed_str set_number_native set_pmc set_pmc_keyed set_pmc_keyed_int \
    set_pmc_keyed_str set_pointer set_pointer_keyed set_pointer_keyed_int set_pointer_keyed_str \
    set_string_keyed set_string_keyed_int set_string_keyed_str set_string_native share \
    shift_float shift_integer shift_pmc shift_string splice substr subtract subtract_float \
    subtract_int thaw thawfinish type unshift_float unshift_integer unshift_pmc unshift_string \
    visit";

/// Where the code of each of the program's subs is. They are in the order of their code.
pub struct Subs {
    pub spans: Vec<Range<usize>>,
}

impl Subs {
    /// Several objects can stand for one sub, as when an `:immediate` sub returns a closure.
    pub fn id_of(&self, sub: Option<&image::Sub>) -> Option<SubId> {
        let code = &sub?.code;
        let found =
            self.spans.binary_search_by_key(&(code.start, code.end), |it| (it.start, it.end));
        found.ok().map(|index| SubId(index as u32))
    }
}

impl<'a> Loader<'a> {
    /// Adds each sub with no code, and with the registers that the file gives it.
    pub(super) fn add_subs(&mut self, main: i64) -> Loaded<Subs> {
        let (table, found) = (self.table, self.find_subs());
        let subs = Subs { spans: found.iter().map(|(_, sub, _)| sub.code.clone()).collect() };
        self.program.subs.reserve_exact(found.len());
        for (id, sub, is_constant) in found {
            let mut header = self.header(sub, &subs)?;
            header.flags.coroutine = table.graph[id].ty == Type::COROUTINE;
            if !is_constant {
                header =
                    Sub { method: None, vtable: None, multi: None, tags: Vec::new(), ..header };
                header.flags.anon = true;
            }
            self.program.subs.push(header);
        }
        let sub_at = |constant: usize| subs.id_of(table.graph.sub(*table.objects.get(constant)?));
        if let Some(main) = sub_at(main as usize) {
            self.program[main].flags.main = true;
        }
        for &(tag, constant) in &table.tags {
            if let Some(sub) = sub_at(constant) {
                self.program[sub].tags.push(string_id(tag));
            }
        }
        Ok(subs)
    }

    /// Each sub, and whether it is a constant. One that is not is an `:immediate` sub that its
    /// result has replaced, but that an `:outer` names.
    fn find_subs(&self) -> Vec<(ObjectId, &'a image::Sub, bool)> {
        let graph = &self.table.graph;
        let mut is_found = vec![false; graph.objects.len()];
        let mut find = |reference: Reference, is_constant| {
            let (id, sub) = (reference?, graph.sub(reference)?);
            (!std::mem::replace(&mut is_found[id.0 as usize], true)).then_some((
                id,
                sub,
                is_constant,
            ))
        };
        let mut found: Vec<_> =
            self.table.objects.iter().filter_map(|&it| find(it, true)).collect();
        let mut next = 0;
        while let Some(&(_, sub, _)) = found.get(next) {
            found.extend(find(sub.outer, false));
            next += 1;
        }
        found.sort_by_key(|(_, sub, _)| (sub.code.start, sub.code.end));
        found.dedup_by_key(|(_, sub, _)| sub.code.clone());
        found
    }

    fn header(&mut self, sub: &image::Sub, subs: &Subs) -> Loaded<Sub> {
        let graph = &self.table.graph;
        let name = self.name(sub.name);
        let name_if = |flag: i64, given: Option<image::TextId>| {
            (sub.compiler_flags & flag != 0).then(|| given.map_or(name, string_id))
        };
        let tags = [("load", sub.flags & LOAD), ("init", sub.compiler_flags & INIT)];
        let tags = tags.into_iter().filter(|&(_, flag)| flag != 0);
        let lexicals = self.lexicals(sub.lexicals)?;
        let lex = sub.lexicals.is_some() && lexicals.is_empty();
        let mut registers = [0; 4];
        for (count, &stored) in registers.iter_mut().zip(&sub.registers) {
            *count = stored.try_into().map_err(|_| LoadError::Damaged)?;
        }
        Ok(Sub {
            name,
            subid: sub.subid.map_or(name, string_id),
            hll: sub.hll.filter(|&hll| *graph[hll].bytes != *b"parrot").map(string_id),
            namespace: self.path(sub.namespace)?,
            flags: SubFlags { anon: sub.flags & ANON != 0, lex, ..SubFlags::default() },
            method: name_if(METHOD, sub.method_name),
            nsentry: name_if(NS_ENTRY, sub.ns_entry_name),
            vtable: self.vtable_entry(sub.vtable)?,
            multi: self.multi_signature(sub.multi_signature)?,
            outer: subs.id_of(graph.sub(sub.outer)),
            tags: tags.map(|(tag, _)| self.implied_string(tag)).collect(),
            lexicals,
            registers,
            ..Sub::default()
        })
    }

    fn path(&mut self, name: Reference) -> Loaded<Vec<StringId>> {
        let path = self.table.graph.path(name).ok_or(LoadError::Damaged)?;
        self.spend(path.len())?;
        Ok(path.into_iter().map(string_id).collect())
    }

    fn vtable_entry(&mut self, number: i64) -> Loaded<Option<StringId>> {
        let Ok(number) = usize::try_from(number.saturating_sub(FIRST_VTABLE_ENTRY)) else {
            return Ok(None);
        };
        let name = VTABLE_ENTRIES.split(' ').nth(number).ok_or(LoadError::Damaged)?;
        Ok(Some(self.implied_string(name)))
    }

    fn lexicals(&mut self, info: Reference) -> Loaded<Vec<Lexical>> {
        let entries = self.table.graph.hash(info).map_or(&[][..], |hash| &hash.entries);
        self.spend(entries.len())?;
        let lexical = |entry: &(Datum, Datum)| {
            let (Datum::String(Some(name)), Datum::Int(place)) = *entry else { return None };
            let (kind, index) = (Kind::ALL[place as usize & 3], (place >> 2).try_into().ok()?);
            Some(Lexical { name: string_id(name), register: Register { kind, index } })
        };
        entries.iter().map(lexical).collect::<Option<_>>().ok_or(LoadError::Damaged)
    }

    fn multi_signature(&mut self, signature: Reference) -> Loaded<Option<Vec<MultiType>>> {
        let types = match self.table.graph.body(signature) {
            None => return Ok(None),
            Some(Body::Objects(types)) => &types[..],
            Some(Body::Integers(types)) if types.is_empty() => &[],
            Some(_) => return Err(LoadError::Damaged),
        };
        self.spend(types.len())?;
        types.iter().map(|&ty| self.multi_type(ty)).collect::<Loaded<_>>().map(Some)
    }

    fn multi_type(&mut self, ty: Reference) -> Loaded<MultiType> {
        Ok(match self.table.graph.body(ty) {
            Some(Body::Integer(-1)) => MultiType::Native(Kind::Int),
            Some(Body::Integer(-2)) => MultiType::Native(Kind::Num),
            Some(Body::Integer(-3)) => MultiType::Native(Kind::Str),
            // This is both `_` and `pmc`.
            Some(Body::Integer(-4)) => MultiType::Any,
            Some(&Body::Integer(number)) => {
                let name = Type(number).name().ok_or_else(|| {
                    let reason =
                        "a :multi in it names a class by a number that only its writer knew";
                    LoadError::Unsupported(reason.into())
                })?;
                MultiType::Class(vec![self.implied_string(name)])
            }
            _ => MultiType::Class(self.path(ty)?),
        })
    }
}
