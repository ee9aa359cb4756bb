//! Role, and its composition into a class or another role.

use super::class::{inspect, string_or_null};
use super::{Hash, MultiSub, NameSpace, nested};
use crate::prelude::*;

/// Methods and attributes that are copied into each class that takes the role.
#[pmc_type]
pub struct Role {
    #[attribute(read_only)]
    pub name: Field<Str>,
    #[attribute(read_only, shared)]
    pub namespace: Field<Pmc>,
    /// Every role that it has, through other roles too.
    #[attribute(shared)]
    roles: Boxed<Vec<Pmc>>,
    /// Each attribute's name and type.
    attributes: Boxed<Vec<(Str, Str)>>,
    #[attribute(shared)]
    pub(super) methods: Boxed<Table<Str, Pmc>>,
}

#[pmc_impl]
impl Role {
    pub(super) fn declared_attributes(&self) -> Rooted<(Str, Str)> {
        Rooted::from_slice(&self.attributes.borrow())
    }

    fn method(&self, name: Str) -> Option<Pmc> {
        self.methods.borrow().get(&name).copied()
    }

    fn settle_in(this: Ref<Self>, rt: &Runtime, namespace: Ref<NameSpace>) {
        this.name.set(namespace.name.get());
        this.namespace.set(namespace.pmc());
        namespace.attach_role(rt, this);
    }

    #[vtable(restartable)]
    fn init(this: Ref<Self>, rt: &Runtime) {
        this.name.set(rt.empty_str());
    }

    #[vtable]
    fn init_pmc(this: Ref<Self>, rt: &Runtime, description: Pmc) -> Res<()> {
        Self::init(this, rt);
        let Some(hash) = description.cast::<Hash>() else {
            return Self::name_method(this, rt, description.non_null().map(Value::Pmc)).map(drop);
        };
        if let Some(namespace) = hash.described_namespace(rt)? {
            Self::settle_in(this, rt, namespace);
        }
        this.pmc().add_described_members(rt, hash)
    }

    #[vtable(restartable)]
    fn get_string(this: Ref<Self>, _: &Runtime) -> Str {
        this.name.get()
    }

    #[vtable(restartable)]
    fn inspect(this: Pmc, rt: &Runtime) -> Res<Pmc> {
        this.inspect_all(rt, &["name", "namespace", "attributes", "methods", "roles"])
    }

    #[vtable(restartable)]
    fn inspect_str(this: Ref<Self>, rt: &Runtime, what: Str) -> Res<Pmc> {
        match &*what.text() {
            "name" => Value::Str(this.name.get()).to_pmc(rt),
            "namespace" => Ok(this.namespace.get()),
            "attributes" => Ok(Self::attributes(this, rt)),
            "methods" => Ok(Self::methods(this, rt)),
            "roles" => Self::roles(this, rt),
            _ => crate::vtable::defaults::inspect_str(this.pmc(), rt, what),
        }
    }

    /// Answers one question about the role, or with no argument gives a Hash of all the answers.
    #[method(name = "inspect")]
    fn inspect_method(this: Pmc, rt: &Runtime, what: Option<Str>) -> Res<Pmc> {
        what.map_or_else(|| this.inspect(rt), |what| this.inspect_str(rt, what))
    }

    /// Gives the role's name, after setting it if one is passed.
    #[method(name = "name")]
    fn name_method(this: Ref<Self>, rt: &Runtime, name: Option<Value>) -> Res<Str> {
        if let Some(name) = name {
            Self::settle_in(this, rt, rt.namespace_for_class(name)?);
            let holds_it = |class: &Class| class.object().roles.borrow().contains(&this.pmc());
            rt.classes().into_iter().filter(holds_it).for_each(|class| class.forget_names(rt));
        }
        Ok(this.name.get())
    }

    /// Gives the role's namespace, or null if it is anonymous.
    #[method]
    fn get_namespace(this: Ref<Self>, _: &Runtime) -> Pmc {
        this.namespace.get()
    }

    /// Gives a Hash that describes each attribute.
    #[method]
    fn attributes(this: Ref<Self>, rt: &Runtime) -> Pmc {
        let declared = this.declared_attributes().into_iter();
        inspect::hash_of(rt, declared.map(|(name, ty)| inspect::descriptor(rt, name, ty)))
    }

    /// Gives a Hash of the methods.
    #[method]
    fn methods(this: Ref<Self>, rt: &Runtime) -> Pmc {
        inspect::copy_of(rt, &this.methods.borrow())
    }

    /// Gives an array of the roles that it has.
    #[method]
    fn roles(this: Ref<Self>, rt: &Runtime) -> Res<Pmc> {
        Ok(rt.new_array(&this.roles.borrow())?.pmc())
    }

    #[vtable]
    fn add_attribute(this: Ref<Self>, rt: &Runtime, name: Str, ty: Pmc) -> Res<()> {
        let ty = string_or_null(rt, ty)?;
        let mut attributes = this.attributes.borrow_mut();
        attributes.retain(|&(known, _)| known != name);
        attributes.push((name, ty));
        Ok(())
    }

    /// Adds an attribute, with a type as in a class's `add_attribute`.
    #[method(name = "add_attribute")]
    fn add_attribute_method(this: Pmc, rt: &Runtime, name: Str, ty: Option<Pmc>) -> Res<()> {
        this.add_attribute(rt, name, ty.unwrap_or_default())
    }

    /// Adds a method under a name that the role does not use yet.
    #[vtable]
    #[method]
    fn add_method(this: Ref<Self>, rt: &Runtime, name: Str, method: Pmc) -> Res<()> {
        if this.method(name).is_some_and(|known| known != method) {
            let message =
                "A method of this name already exists. It may have been supplied by a role";
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        }
        this.methods.borrow_mut().insert(name, method);
        Ok(())
    }

    /// Removes a method. Classes that took the role keep theirs.
    #[vtable]
    #[method]
    fn remove_method(this: Ref<Self>, rt: &Runtime, name: Str) -> Res<()> {
        if !this.methods.borrow_mut().remove(&name) {
            let message =
                format!("No method named '{name}' to remove in role '{}'", this.name.get());
            return Err(rt.error(ErrorKind::InvalidOperation, message));
        }
        Ok(())
    }

    #[vtable]
    fn add_role(this: Ref<Self>, rt: &Runtime, role: Pmc) -> Res<()> {
        Self::add_role_method(this, rt, role.expect(rt)?, Named(Args::default()))
    }

    /// Composes a role in, with the options `exclude_method` (names) and `alias_method` (a Hash).
    #[method(name = "add_role")]
    fn add_role_method(this: Ref<Self>, rt: &Runtime, role: Ref<Role>, options: Named) -> Res<()> {
        let composition = Composition::new(rt, options, Pmc::NULL)?;
        for (name, method) in composition.methods(rt, role, |name| this.method(name))? {
            let method = MultiSub::absorb(rt, this.method(name), method)?;
            this.methods.borrow_mut().insert(name, method);
        }
        for attribute in role.declared_attributes() {
            if !this.attributes.borrow().iter().any(|known| known.0 == attribute.0) {
                this.attributes.borrow_mut().push(attribute);
            }
        }
        enlist(&this.roles, role);
        Ok(())
    }

    /// Tells whether it is, or has, the role of this name.
    #[vtable(restartable)]
    #[method]
    fn does(this: Ref<Self>, _: &Runtime, name: Str) -> bool {
        let is_it = |role: Ref<Role>| role.name.get() == name;
        is_it(this) || this.roles.borrow().iter().filter_map(|role| role.cast()).any(is_it)
    }

    #[vtable(restartable)]
    fn does_pmc(this: Ref<Self>, _: &Runtime, role: Pmc) -> bool {
        this.pmc() == role || this.roles.borrow().contains(&role)
    }
}

/// Adds a role to a list, with the roles that it has.
pub(super) fn enlist(list: &Boxed<Vec<Pmc>>, role: Ref<Role>) {
    let indirect = Rooted::<Pmc>::from_slice(&role.roles.borrow());
    let mut list = list.borrow_mut();
    for role in std::iter::once(role.pmc()).chain(indirect) {
        if !list.contains(&role) {
            list.push(role);
        }
    }
}

impl Class {
    /// Whether it or an ancestor has this role.
    pub fn has_role(self, role: Pmc) -> bool {
        self.search_order().iter().any(|class| class.object().roles.borrow().contains(&role))
    }
}

/// Which of a role's methods are taken, and under what further names.
pub(super) struct Composition {
    excluded: Rooted<Str>,
    aliases: Rooted<(Str, Str)>,
}

impl Composition {
    pub(super) fn new(rt: &Runtime, options: Named, also_excluded: Pmc) -> Res<Composition> {
        let name_in = |pmc: Pmc| Ok(rt.intern_str(pmc.get_string(rt)?));
        let mut excluded = Rooted::new();
        let lists = [options.0.find(rt, "exclude_method")?.unwrap_or_default(), also_excluded];
        for list in lists.into_iter().filter_map(Pmc::non_null) {
            nested::for_each(rt, list, |name| name_in(name).map(|name| excluded.push(name)))?;
        }
        let aliases: Option<Ref<Hash>> = options.0.find(rt, "alias_method")?;
        let entries = aliases.map(|hash| hash.entries()).unwrap_or_default();
        let aliases =
            entries.iter().map(|&(name, alias)| Ok((rt.intern_str(name), name_in(alias)?)));
        Ok(Composition { excluded, aliases: aliases.collect::<Res<_>>()? })
    }

    /// The methods to add, unless one conflicts with what `existing` gives for its name.
    pub(super) fn methods(
        &self,
        rt: &Runtime,
        role: Ref<Role>,
        existing: impl Fn(Str) -> Option<Pmc>,
    ) -> Res<Rooted<(Str, Pmc)>> {
        let own = role.methods.borrow();
        let kept = own.iter().filter(|(name, _)| !self.excluded.contains(name));
        let aliased = self.aliases.iter().filter_map(|(name, alias)| Some((alias, own.get(name)?)));
        // Unrooted: no PIR runs here.
        let mut methods = Table::<Str, Pmc>::default();
        for (&name, &method) in kept.chain(aliased) {
            let rival = methods.insert(name, method).or_else(|| existing(name));
            if rival.is_some_and(|rival| rival != method && !rival.is::<MultiSub>()) {
                let message =
                    format!("A conflict occurred during role composition due to method '{name}'");
                return Err(rt.error(ErrorKind::RoleCompositionMethodConflict, message));
            }
        }
        Ok(methods.iter().map(|(&name, &method)| (name, method)).collect())
    }
}
