# A subclass of Integer is an Integer with more attributes, in one object.
.sub main :main
    $P0 = subclass 'Integer', 'Tally'
    addattribute $P0, 'label'

    .local pmc tally
    tally = new 'Tally'
    setattribute tally, 'label', 'corellas'
    tally = 40
    tally += 2

    $S0 = freeze tally
    $P1 = thaw $S0
    say $P1
.end

.namespace ['Tally']

.sub get_string :vtable
    $S0 = getattribute self, 'iv'
    $S1 = getattribute self, 'label'
    $S0 .= ' '
    $S0 .= $S1
    .return ($S0)
.end
