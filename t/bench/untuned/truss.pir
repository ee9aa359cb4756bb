# Finds how a braced cantilever truss bends under N load cases, by the
# stiffness method with a preconditioned conjugate gradient solver.
# size: 650

.const int COLUMNS = 20
.const int ROWS = 5
.const num TOLERANCE = 1.0e-14

.sub main :main
    .param pmc argv
    .local int cases, unknowns, seed, load_case, i, node, steps, total_steps, worst_bar, bar
    .local num sag, worst_sag, force, worst_force, work
    .local pmc ends, geometry, diagonal, load, shift_by
    cases = argv[1]
    unknowns = COLUMNS * ROWS
    unknowns *= 2
    (ends, geometry) = build_bars()
    diagonal = stiffness_diagonal(ends, geometry, unknowns)
    seed = 1879
    total_steps = 0
    worst_bar = 0
    worst_sag = 0.0
    worst_force = 0.0
    work = 0.0
    load_case = 0
  next_case:
    load = zeros(unknowns)
    i = 0
  next_weight:
    seed *= 48271
    seed %= 2147483647
    $I0 = COLUMNS - 1
    $I0 *= ROWS
    node = seed % $I0
    node += ROWS
    $I1 = node * 2
    inc $I1
    $I2 = seed % 37
    $N0 = $I2
    $N1 = load[$I1]
    $N1 -= $N0
    load[$I1] = $N1
    inc i
    if i < 6 goto next_weight

    (shift_by, steps) = solve(ends, geometry, diagonal, load)
    total_steps += steps
    $N0 = dot(load, shift_by)
    work += $N0
    sag = shift_by[-1]
    sag = abs sag
    if sag <= worst_sag goto check_bars
    worst_sag = sag
  check_bars:
    (force, bar) = largest_force(ends, geometry, shift_by)
    if force <= worst_force goto case_done
    worst_force = force
    worst_bar = bar
  case_done:
    inc load_case
    if load_case < cases goto next_case

    $P0 = new 'ResizablePMCArray'
    push $P0, total_steps
    push $P0, work
    push $P0, worst_sag
    push $P0, worst_force
    push $P0, worst_bar
    $S0 = sprintf "iterations %d\nwork %.3f\nlargest sag %.5f\nlargest force %.3f in bar %d\n", $P0
    print $S0
.end

.sub zeros
    .param int length
    .local pmc vector
    vector = new 'FixedFloatArray', length
  clear:
    dec length
    vector[length] = 0.0
    if length > 0 goto clear
    .return (vector)
.end

# A bar has two entries in ends (the x unknown of each node) and three in
# geometry (cosine, sine, stiffness).
.sub build_bars
    .local pmc ends, geometry
    .local int column, row
    ends = new 'ResizableIntegerArray'
    geometry = new 'ResizableFloatArray'
    column = 1
  next_column:
    row = 0
  next_row:
    add_bar(ends, geometry, column, row, -1, 0)
    if row == 0 goto upward
    add_bar(ends, geometry, column, row, 0, -1)
    add_bar(ends, geometry, column, row, -1, -1)
  upward:
    $I0 = row + 1
    if $I0 == ROWS goto node_done
    add_bar(ends, geometry, column, row, -1, 1)
  node_done:
    inc row
    if row < ROWS goto next_row
    inc column
    if column < COLUMNS goto next_column
    .return (ends, geometry)
.end

.sub add_bar
    .param pmc ends
    .param pmc geometry
    .param int column
    .param int row
    .param int across
    .param int up
    .local num dx, dy, span
    $I0 = column * ROWS
    $I0 += row
    $I1 = across * ROWS
    $I1 += up
    $I1 += $I0
    $I0 *= 2
    $I1 *= 2
    push ends, $I0
    push ends, $I1
    dx = across
    dx *= 1.5
    dy = up
    span = dx * dx
    $N0 = dy * dy
    span += $N0
    span = sqrt span
    $N0 = dx / span
    push geometry, $N0
    $N0 = dy / span
    push geometry, $N0
    $N0 = 200000.0 / span
    push geometry, $N0
.end

.macro load_bar()
    $I90 = bar * 2
    near = ends[$I90]
    inc $I90
    far = ends[$I90]
    $I90 = bar * 3
    cosine = geometry[$I90]
    inc $I90
    sine = geometry[$I90]
    inc $I90
    stiffness = geometry[$I90]
    near_y = near + 1
    far_y = far + 1
.endm

.macro bar_force(moved)
    $N90 = .moved[far]
    $N91 = .moved[near]
    $N90 -= $N91
    force = $N90 * cosine
    $N90 = .moved[far_y]
    $N91 = .moved[near_y]
    $N90 -= $N91
    $N90 *= sine
    force += $N90
    force *= stiffness
.endm

.macro add_to(vector, position, amount)
    $N92 = .vector[.position]
    $N92 += .amount
    .vector[.position] = $N92
.endm

.sub stiffness_diagonal
    .param pmc ends
    .param pmc geometry
    .param int unknowns
    .local int bar, bars, near, far, near_y, far_y
    .local num cosine, sine, stiffness
    .local pmc diagonal
    diagonal = zeros(unknowns)
    bars = elements ends
    bars /= 2
    bar = 0
  next_bar:
    .load_bar()
    $N0 = stiffness * cosine
    $N0 *= cosine
    $N1 = stiffness * sine
    $N1 *= sine
    .add_to(diagonal, near, $N0)
    .add_to(diagonal, far, $N0)
    .add_to(diagonal, near_y, $N1)
    .add_to(diagonal, far_y, $N1)
    inc bar
    if bar < bars goto next_bar
    .return (diagonal)
.end

.sub nodal_forces
    .param pmc ends
    .param pmc geometry
    .param pmc moved
    .local int bar, bars, near, far, near_y, far_y
    .local num cosine, sine, stiffness, force
    .local pmc forces
    $I0 = elements moved
    forces = zeros($I0)
    bars = elements ends
    bars /= 2
    bar = 0
  next_bar:
    .load_bar()
    .bar_force(moved)
    $N0 = force * cosine
    $N1 = force * sine
    .add_to(forces, far, $N0)
    .add_to(forces, far_y, $N1)
    neg $N0
    neg $N1
    .add_to(forces, near, $N0)
    .add_to(forces, near_y, $N1)
    inc bar
    if bar < bars goto next_bar
    # The wall takes whatever acts on the first column.
    $I0 = ROWS * 2
  anchor:
    dec $I0
    forces[$I0] = 0.0
    if $I0 > 0 goto anchor
    .return (forces)
.end

.sub largest_force
    .param pmc ends
    .param pmc geometry
    .param pmc moved
    .local int bar, bars, near, far, near_y, far_y, worst
    .local num cosine, sine, stiffness, force, largest
    largest = 0.0
    worst = 0
    bars = elements ends
    bars /= 2
    bar = 0
  next_bar:
    .load_bar()
    .bar_force(moved)
    force = abs force
    if force <= largest goto skip
    largest = force
    worst = bar
  skip:
    inc bar
    if bar < bars goto next_bar
    .return (largest, worst)
.end

.sub dot
    .param pmc left
    .param pmc right
    $N0 = 0.0
    $I0 = 0
    $I1 = elements left
  next_term:
    $N1 = left[$I0]
    $N2 = right[$I0]
    $N1 *= $N2
    $N0 += $N1
    inc $I0
    if $I0 < $I1 goto next_term
    .return ($N0)
.end

.sub solve
    .param pmc ends
    .param pmc geometry
    .param pmc diagonal
    .param pmc load
    .local pmc moved, residual, scaled, direction, response
    .local int size, i, steps
    .local num error, previous, stride, carry
    size = elements load
    moved = zeros(size)
    scaled = zeros(size)
    direction = zeros(size)
    residual = clone load
    previous = 1.0
    steps = 0
  iterate:
    i = 0
  precondition:
    $N0 = residual[i]
    $N1 = diagonal[i]
    $N0 /= $N1
    scaled[i] = $N0
    inc i
    if i < size goto precondition
    error = dot(residual, scaled)
    if error < TOLERANCE goto converged
    carry = error / previous
    previous = error
    i = 0
  turn:
    $N0 = direction[i]
    $N0 *= carry
    $N1 = scaled[i]
    $N0 += $N1
    direction[i] = $N0
    inc i
    if i < size goto turn
    response = nodal_forces(ends, geometry, direction)
    $N0 = dot(direction, response)
    stride = error / $N0
    i = 0
  advance:
    $N0 = direction[i]
    $N0 *= stride
    .add_to(moved, i, $N0)
    $N0 = response[i]
    $N0 *= stride
    neg $N0
    .add_to(residual, i, $N0)
    inc i
    if i < size goto advance
    inc steps
    goto iterate
  converged:
    .return (moved, steps)
.end
