# The compiler object of the language 'parrot', through which languages share PIR libraries.
# A library offers subs with export, and another language takes them with import or load_library.

.namespace ['Parrot'; 'Compiler']

.sub '' :anon :load
    $P0 = newclass ['Parrot'; 'Compiler']
    $P0 = new $P0
    compreg 'parrot', $P0
.end

# Copies the caller's named symbols to its EXPORT;ALL namespace, and to one for each tag.
.sub 'export' :method
    .param string names
    .param string tags :optional
    .param int has_tags :opt_flag
    .local pmc source, symbols, groups, exports
    if has_tags goto tagged
    tags = 'DEFAULT'
  tagged:
    $P0 = getinterp
    source = $P0['namespace'; 1]
    symbols = split ' ', names
    groups = split ' ', tags
    push groups, 'ALL'
    exports = source.'make_namespace'('EXPORT')
  each_group:
    $S0 = shift groups
    $P0 = exports.'make_namespace'($S0)
    source.'export_to'($P0, symbols)
    if groups goto each_group
.end

# Loads the library whose name has these parts. Returns a Hash of its name, filename, namespace
# and symbols, which has a namespace for each tag.
.sub 'load_library' :method
    .param pmc name
    .param pmc options :slurpy :named
    .local pmc library, symbols, source
    library = new 'Hash'
    library['name'] = name
    $S0 = join '/', name
    $S0 .= '.pir'
    library['filename'] = $S0
    load_bytecode $S0
    source = get_hll_namespace name
    library['namespace'] = source
    if null source goto untagged
    symbols = source['EXPORT']
    unless null symbols goto done
  untagged:
    symbols = new 'Hash'
    symbols['ALL'] = source
    symbols['DEFAULT'] = source
  done:
    library['symbols'] = symbols
    .return (library)
.end

# import(library) or import(language, library) copies a library's default symbols to the caller's
# namespace. The parts of the library's name are separated by '::'.
.sub 'import' :method
    .param pmc words :slurpy
    .local pmc compiler, name, symbols, target, names
    $S0 = pop words
    name = split '::', $S0
    compiler = self
    unless words goto found
    $S0 = pop words
    load_language $S0
    compiler = compreg $S0
  found:
    $P0 = compiler.'load_library'(name)
    symbols = $P0['symbols'; 'DEFAULT']
    $P0 = getinterp
    target = $P0['namespace'; 1]
    names = iter symbols
  each_name:
    unless names goto done
    $S0 = shift names
    $P0 = symbols[$S0]
    target[$S0] = $P0
    goto each_name
  done:
.end
