/// Classes, objects, properties, namespaces and globals.
#[macro_export]
macro_rules! object_ops {
    ($then:ident) => {
        $then! {
            /// Makes an instance of a class, given the class, its name, its key or its namespace.
            new(out P, in S) = object::new, calls,
                facts restartable keeps_classes, forms instances::New<Language>;
            new(out P, in P) = object::new, calls,
                facts restartable keeps_classes, forms instances::New<Language>;
            /// Makes an instance, and hands `init_pmc` or `init_int` an argument.
            new(out P, in S, in P) = object::new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Language>;
            new(out P, in P, in P) = object::new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Language>;
            new(out P, in S, in I) = object::new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Language>;
            new(out P, in P, in I) = object::new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Language>;
            /// Like `new`, with a key that starts at the root namespace.
            root_new(out P, in P) = object::root_new, calls,
                facts restartable keeps_classes, forms instances::New<Root>;
            root_new(out P, in P, in P) = object::root_new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Root>;
            root_new(out P, in P, in I) = object::root_new_with, calls,
                facts restartable keeps_classes, forms instances::NewWith<Root>;
            /// Makes a class with a name, a key or a namespace.
            newclass(out P, in V) = object::newclass, calls;
            /// Makes a class with one parent: anonymous, or with a name.
            subclass(out P, in V) = object::anonymous_subclass, calls;
            subclass(out P, in V, in V) = object::subclass, calls;
            /// Finds a class by its name, key or namespace, or gives null.
            get_class(out P, in V) = object::get_class, calls,
                facts restartable keeps_classes, forms instances::GetClass;
            /// Gives an object's class.
            class(out P, in P) = object::class, calls, facts restartable keeps_classes;
            /// Gives an object's class, or the name of that.
            typeof(out S, in P) = object::type_name, calls via name,
                facts restartable keeps_classes, forms queries::TypeName;
            typeof(out P, in P) = object::class, calls,
                facts restartable keeps_classes, forms queries::TypeObject;
            /// Whether an object's class is, or inherits from, a class.
            isa(out I, in P, in S) = object::isa, calls via isa,
                facts restartable keeps_classes, forms queries::Isa;
            isa(out I, in P, in P) = object::isa_pmc, calls via isa_pmc,
                facts restartable keeps_classes, forms queries::Isa;
            /// Whether an object has a role or provides an interface.
            does(out I, in P, in S) = object::does, calls,
                facts restartable keeps_classes, forms queries::Does;
            does(out I, in P, in P) = object::does_pmc, calls, facts restartable keeps_classes;
            /// Whether an object has a method.
            can(out I, in P, in S) = object::can, calls,
                facts restartable keeps_classes, forms queries::Can;
            /// Gives an object's method, or throws.
            find_method(out P, in P, in S) = object::find_method, calls,
                facts restartable keeps_classes, forms queries::FindMethod;

            /// Adds a parent to a class.
            addparent(in P, in P) = object::addparent, calls;
            /// Removes a parent from a class.
            removeparent(in P, in P) = object::removeparent, calls;
            /// Composes a role into a class or another role.
            addrole(in P, in P) = object::addrole, calls;
            /// Adds a method to a class or role.
            addmethod(in P, in S, in P) = object::addmethod, calls;
            /// Adds an attribute to a class or role.
            addattribute(in P, in S) = object::addattribute, calls;
            /// Removes an attribute from a class.
            removeattribute(in P, in S) = object::removeattribute, calls;
            /// Reads an attribute.
            getattribute(out V, in P, in S) = object::getattribute, calls,
                facts restartable keeps_classes, forms attributes::Get<2>;
            /// Reads the attribute that a given ancestor declares.
            getattribute(out V, in P, in P, in S) = object::getattribute_keyed, calls,
                facts restartable keeps_classes, forms attributes::Get<3>;
            /// Writes an attribute.
            setattribute(in P, in S, in V) = object::setattribute, calls,
                facts restartable keeps_classes, forms attributes::Set<2>;
            /// Writes the attribute that a given ancestor declares.
            setattribute(in P, in P, in S, in V) = object::setattribute_keyed, calls,
                facts restartable keeps_classes, forms attributes::Set<3>;
            /// Gives a Hash of facts about an object, or one of them.
            inspect(out P, in P) = object::inspect, calls, facts restartable keeps_classes;
            inspect(out P, in P, in S) = object::inspect_str, calls, facts restartable keeps_classes;

            /// Clones an object, perhaps with arguments for `clone_pmc`.
            clone(out P, in P) = object::clone, calls via clone,
                facts restartable keeps_classes, forms boxes::CloneBox;
            clone(out P, in P, in P) = object::clone_with, calls, facts restartable keeps_classes;
            /// Turns the first object into a clone of the second. It keeps its properties.
            copy(in P, in P) = object::copy, calls, facts restartable;
            /// Turns an object into a new instance of a class.
            morph(in P, in P) = object::morph, calls;
            /// Gives a string that shows an object to a programmer.
            get_repr(out S, in P) = object::get_repr, calls via get_repr;
            /// Gives a number that no other live object has.
            get_id(out I, in P) = object::get_id, pure;

            /// Sets a property. The property `_ro` makes the object read-only, or writable again.
            setprop(in P, in S, in P) = object::setprop, calls, facts restartable;
            /// Gives a property, or null.
            getprop(out P, in P, in S) = object::getprop, calls,
                facts restartable keeps_classes, forms queries::NoProperty;
            getprop(out P, in S, in P) = object::getprop_name_first, calls,
                facts restartable keeps_classes;
            /// Removes a property.
            delprop(in P, in S) = object::delprop, calls;
            /// Gives the Hash of an object's properties, or null if it never had one.
            prophash(out P, in P) = object::prophash, pure;

            /// Gives the running sub's namespace, or the one at a path below it, or null.
            get_namespace(out P) = namespace::get_namespace, calls;
            get_namespace(out P, in P) = namespace::get_namespace_at, calls,
                forms variables::GetNamespace<Here>;
            /// Gives the running language's namespace, or the one at a path below it, or null.
            get_hll_namespace(out P) = namespace::get_hll_namespace, calls,
                facts restartable keeps_classes;
            get_hll_namespace(out P, in P) = namespace::get_hll_namespace_at, calls,
                facts restartable keeps_classes, forms variables::GetNamespace<Language>;
            /// Gives the root namespace, or the one at a path below it, or null.
            get_root_namespace(out P) = namespace::get_root_namespace, calls,
                facts restartable keeps_classes;
            get_root_namespace(out P, in P) = namespace::get_root_namespace_at, calls,
                facts restartable keeps_classes, forms variables::GetNamespace<Root>;
            /// Reads a variable in or below the running sub's namespace, or gives null.
            get_global(out P, in S) = namespace::get_global, calls,
                forms (variables::GetGlobal<Here>, variables::GetOwnGlobal);
            get_global(out P, in P, in S) = namespace::get_global_at, calls,
                forms variables::GetGlobal<Here>;
            /// Reads a variable in or below the running language's namespace, or gives null.
            get_hll_global(out P, in S) = namespace::get_hll_global, calls,
                facts restartable keeps_classes, forms variables::GetGlobal<Language>;
            get_hll_global(out P, in P, in S) = namespace::get_hll_global_at, calls,
                facts restartable keeps_classes, forms variables::GetGlobal<Language>;
            /// Reads a variable in or below the root namespace, or gives null.
            get_root_global(out P, in S) = namespace::get_root_global, calls,
                facts restartable keeps_classes, forms variables::GetGlobal<Root>;
            get_root_global(out P, in P, in S) = namespace::get_root_global_at, calls,
                facts restartable keeps_classes, forms variables::GetGlobal<Root>;
            /// Writes a variable in or below the running sub's namespace.
            set_global(in S, in P) = namespace::set_global, calls, forms variables::SetGlobal<Here, 1>;
            set_global(in P, in S, in P) = namespace::set_global_at, calls,
                forms variables::SetGlobal<Here, 2>;
            /// Writes a variable in or below the running language's namespace.
            set_hll_global(in S, in P) = namespace::set_hll_global, calls,
                forms variables::SetGlobal<Language, 1>;
            set_hll_global(in P, in S, in P) = namespace::set_hll_global_at, calls,
                forms variables::SetGlobal<Language, 2>;
            /// Writes a variable in or below the root namespace.
            set_root_global(in S, in P) = namespace::set_root_global, calls,
                forms variables::SetGlobal<Root, 1>;
            set_root_global(in P, in S, in P) = namespace::set_root_global_at, calls,
                forms variables::SetGlobal<Root, 2>;

            /// Defines an operator, such as `add`, for the types that a list like `A,B,PMC` names.
            add_multi(in S, in S, in P) = namespace::add_multi, calls;
            /// Gives the sub that serves an operator for a list of types, or null.
            find_multi(out P, in S, in S) = namespace::find_multi, calls;
        }
    };
}
