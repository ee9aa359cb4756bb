# Tells where the search paths lead. Each sub gives a file's path, or '' if there is no such file.

.include 'iglobals.pasm'
.include 'libpaths.pasm'

.namespace ['_parrotlib']

.sub 'include_file_location'
    .param string name
    .tailcall search(.PARROT_LIB_PATH_INCLUDE, name)
.end

.sub 'imcc_compile_file_location'
    .param string name
    .tailcall search(.PARROT_LIB_PATH_INCLUDE, name)
.end

.sub 'bytecode_location'
    .param string name
    .tailcall search(.PARROT_LIB_PATH_LIBRARY, name)
.end

.sub 'dynext_location'
    .param string name
    .param string suffix :optional
    name .= suffix
    .tailcall search(.PARROT_LIB_PATH_DYNEXT, name)
.end

.sub 'search' :anon
    .param int list
    .param string name
    .local pmc folders, file
    .local string path
    $P0 = getinterp
    $P0 = $P0[.IGLOBALS_LIB_PATHS]
    $P0 = $P0[list]
    folders = iter $P0
    file = new 'FileHandle'
  next:
    unless folders goto missing
    path = shift folders
    path .= name
    # Only `open` sees the bundled files.
    push_eh unreadable
    file.'open'(path, 'r')
    pop_eh
    file.'close'()
    .return (path)
  unreadable:
    .get_results ($P0)
    pop_eh
    goto next
  missing:
    .return ('')
.end
