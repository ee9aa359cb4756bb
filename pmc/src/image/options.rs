//! [`ThawOptions`]: how a program has changed since a freeze, and what an image may hold.

use std::collections::{BTreeMap, BTreeSet};

/// The native types that hold nothing but values, and lead to no code.
const PLAIN_DATA: &str = "Undef Boolean Integer Float String BigInt BigNum Rational Complex \
    ByteBuffer Hash (HashTyping) OrderedHash \
    FixedPMCArray FixedIntegerArray FixedFloatArray FixedStringArray FixedBooleanArray \
    ResizablePMCArray ResizableIntegerArray ResizableFloatArray ResizableStringArray \
    ResizableBooleanArray";

/// What a thaw is told besides the image. `C` is how a callable is held.
///
/// A class is named as `typeof` names it, such as `Farm;Goat`, and a sub has its namespace in
/// front, such as `Farm;Goat;bleat`.
#[derive(Clone, Debug, PartialEq)]
pub struct ThawOptions<C> {
    classes: BTreeMap<String, String>,
    /// By class and attribute.
    attributes: BTreeMap<(String, String), AttributeRule>,
    converters: Vec<C>,
    subs: BTreeMap<String, String>,
    allowed: Option<Allowed>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct AttributeRule {
    pub new_name: Option<String>,
    pub is_dropped: bool,
    /// A position among the converters.
    pub converter: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Allowed {
    classes: BTreeSet<String>,
    subs: BTreeSet<String>,
}

impl<C> Default for ThawOptions<C> {
    fn default() -> Self {
        let (classes, attributes, converters, subs) = Default::default();
        ThawOptions { classes, attributes, converters, subs, allowed: None }
    }
}

impl<C> ThawOptions<C> {
    /// Options that change nothing and allow everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// The class, role or namespace that the image calls `old` is now called `new`.
    pub fn rename_class(&mut self, old: &str, new: &str) -> &mut Self {
        self.classes.insert(old.into(), new.into());
        self
    }

    fn rule(&mut self, class: &str, attribute: &str) -> &mut AttributeRule {
        self.attributes.entry((class.into(), attribute.into())).or_default()
    }

    /// The attribute that the image calls `old` is now called `new`.
    pub fn rename_attribute(&mut self, class: &str, old: &str, new: &str) -> &mut Self {
        self.rule(class, old).new_name = Some(new.into());
        self
    }

    /// Discards what the image has for an attribute.
    pub fn drop_attribute(&mut self, class: &str, attribute: &str) -> &mut Self {
        self.rule(class, attribute).is_dropped = true;
        self
    }

    /// Calls `converter` with each stored value of an attribute that is not null, and keeps its
    /// result instead. The attribute goes by its name in the image.
    pub fn convert(&mut self, class: &str, attribute: &str, converter: C) -> &mut Self {
        self.rule(class, attribute).converter = Some(self.converters.len());
        self.converters.push(converter);
        self
    }

    /// Binds the sub that the image calls `old` to the loaded sub called `new`, whatever its code.
    pub fn bind_sub(&mut self, old: &str, new: &str) -> &mut Self {
        self.subs.insert(old.into(), new.into());
        self
    }

    /// Refuses all but numbers, strings, arrays and hashes, and what else is allowed by name.
    pub fn allow_only_data(&mut self) -> &mut Self {
        self.allowed.get_or_insert_default();
        self
    }

    /// Allows a class by its present name, but not its subclasses. Implies `allow_only_data`.
    pub fn allow_class(&mut self, class: &str) -> &mut Self {
        self.allowed.get_or_insert_default().classes.insert(class.into());
        self
    }

    /// Allows a sub by its present name, and closures of it. Implies `allow_only_data`.
    pub fn allow_sub(&mut self, sub: &str) -> &mut Self {
        self.allowed.get_or_insert_default().subs.insert(sub.into());
        self
    }

    #[doc(hidden)]
    pub fn converters(&self) -> &[C] {
        &self.converters
    }

    /// The same options, with each converter held in another way.
    #[doc(hidden)]
    pub fn try_map<D, E>(&self, map: impl FnMut(&C) -> Result<D, E>) -> Result<ThawOptions<D>, E> {
        Ok(ThawOptions {
            classes: self.classes.clone(),
            attributes: self.attributes.clone(),
            converters: self.converters.iter().map(map).collect::<Result<_, E>>()?,
            subs: self.subs.clone(),
            allowed: self.allowed.clone(),
        })
    }

    /// For a host: the name to bind a stored sub by, if it has been given one.
    #[doc(hidden)]
    pub fn binding_of(&self, sub: &str) -> Option<&str> {
        self.subs.get(sub).map(String::as_str)
    }

    /// For a host: whether an image may refer to the loaded sub that `name` names.
    #[doc(hidden)]
    pub fn allows_sub(&self, name: impl FnOnce() -> String) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed.subs.contains(&name()))
    }

    /// Whether classes are found and matched as they are with no options.
    pub(super) fn leaves_classes_alone(&self) -> bool {
        self.classes.is_empty() && self.attributes.is_empty() && self.allowed.is_none()
    }

    pub(super) fn is_limited(&self) -> bool {
        self.allowed.is_some()
    }

    pub(super) fn allows_class(&self, name: &str, is_native: bool) -> bool {
        let Some(allowed) = &self.allowed else { return true };
        allowed.classes.contains(name)
            || is_native && PLAIN_DATA.split(' ').any(|plain| plain == name)
            || is_native && !allowed.subs.is_empty() && ["Sub", "Coroutine"].contains(&name)
    }

    pub(super) fn new_name_of(&self, class: &str) -> Option<&str> {
        self.classes.get(class).map(String::as_str)
    }

    /// All that has been said of an attribute, under the old or the new name of any of `classes`.
    pub(super) fn rule_for(&self, classes: &[String], attribute: &str) -> AttributeRule {
        let names = classes.iter().flat_map(|old| [Some(old.as_str()), self.new_name_of(old)]);
        let find = |class: &str| self.attributes.get(&(class.into(), attribute.into()));
        names.flatten().filter_map(find).fold(AttributeRule::default(), |all, rule| AttributeRule {
            new_name: all.new_name.or(rule.new_name.clone()),
            is_dropped: all.is_dropped || rule.is_dropped,
            converter: all.converter.or(rule.converter),
        })
    }
}
