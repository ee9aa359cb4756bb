# Sizes the bars of a bridge truss. For each load case it assembles the
# stiffness matrix, solves for the displacements by Cholesky factoring, works
# out the stress in every bar, and thickens or thins the bar to suit.
# size: 4000

.const int PANELS = 12
.const num ELASTICITY = 200000.0
.const num ALLOWED_STRESS = 150.0
.const num SMALLEST_AREA = 40.0

.sub zeros
    .param int count
    $P0 = new 'FixedFloatArray'
    $P0 = count
    $I0 = 0
  clear:
    $P0[$I0] = 0.0
    inc $I0
    if $I0 < count goto clear
    .return ($P0)
.end

# Joints come in pairs, deck then arch; joint j moves along unknowns 2j, 2j + 1.
.sub place_joints
    .local pmc position
    .local int post
    position = new 'ResizableFloatArray'
    post = 0
  next_post:
    $N0 = post * 2000
    $I0 = PANELS - post
    $I0 *= post
    $N1 = $I0 * 50
    $N1 += 1500.0
    push position, $N0
    push position, 0.0
    push position, $N0
    push position, $N1
    inc post
    if post <= PANELS goto next_post
    .return (position)
.end

# Each bar has four unknowns, and for each the stretch that a unit move causes.
.sub lay_bars
    .param pmc position
    .local pmc unknowns, cosines, lengths
    .local int joints, from, to, reach
    .local num dx, dy, span
    unknowns = new 'ResizableIntegerArray'
    cosines = new 'ResizableFloatArray'
    lengths = new 'ResizableFloatArray'
    joints = elements position
    joints /= 2
    from = 0
  next_joint:
    reach = 1
  next_bar:
    to = from + reach
    if to >= joints goto joint_done
    $I0 = from * 2
    $I1 = $I0 + 1
    $I2 = to * 2
    $I3 = $I2 + 1
    dx = position[$I2]
    $N0 = position[$I0]
    dx -= $N0
    dy = position[$I3]
    $N0 = position[$I1]
    dy -= $N0
    $N0 = dx * dx
    $N1 = dy * dy
    $N0 += $N1
    span = sqrt $N0
    dx /= span
    dy /= span
    push lengths, span
    push unknowns, $I0
    push unknowns, $I1
    push unknowns, $I2
    push unknowns, $I3
    $N0 = neg dx
    $N1 = neg dy
    push cosines, $N0
    push cosines, $N1
    push cosines, dx
    push cosines, dy
    inc reach
    if reach <= 2 goto next_bar
  joint_done:
    inc from
    if from < joints goto next_joint
    .return (unknowns, cosines, lengths)
.end

.sub assemble
    .param int size
    .param pmc unknowns
    .param pmc cosines
    .param pmc lengths
    .param pmc areas
    .local pmc matrix, row
    .local int bar, bars, first, stop, i, j
    .local num stiffness
    matrix = new 'ResizablePMCArray'
    i = 0
  next_row:
    row = zeros(size)
    push matrix, row
    inc i
    if i < size goto next_row

    bars = elements lengths
    bar = 0
  next_bar:
    stiffness = areas[bar]
    stiffness *= ELASTICITY
    $N0 = lengths[bar]
    stiffness /= $N0
    first = bar * 4
    stop = first + 4
    i = first
  block_row:
    $I0 = unknowns[i]
    row = matrix[$I0]
    $N0 = cosines[i]
    $N0 *= stiffness
    j = first
  block_column:
    $I1 = unknowns[j]
    $N1 = cosines[j]
    $N1 *= $N0
    $N2 = row[$I1]
    $N2 += $N1
    row[$I1] = $N2
    inc j
    if j < stop goto block_column
    inc i
    if i < stop goto block_row
    inc bar
    if bar < bars goto next_bar

    # Very stiff springs stand for a pin at one end and a roller at the other.
    matrix[0;0] = 1.0e15
    matrix[1;1] = 1.0e15
    $I0 = size - 3
    matrix[$I0;$I0] = 1.0e15
    .return (matrix)
.end

# Overwrites the lower triangle with its Cholesky factor.
.sub factor
    .param pmc matrix
    .local pmc row, other
    .local int size, i, j, k
    .local num sum
    size = elements matrix
    i = 0
  next_row:
    row = matrix[i]
    j = 0
  next_column:
    other = matrix[j]
    sum = row[j]
    k = 0
  product:
    if k >= j goto reduced
    $N0 = row[k]
    $N1 = other[k]
    $N0 *= $N1
    sum -= $N0
    inc k
    goto product
  reduced:
    if j == i goto diagonal
    $N0 = other[j]
    sum /= $N0
    row[j] = sum
    inc j
    goto next_column
  diagonal:
    sum = sqrt sum
    row[i] = sum
    inc i
    if i < size goto next_row
.end

# Turns the loads into displacements, in place.
.sub solve
    .param pmc matrix
    .param pmc vector
    .local pmc row
    .local int size, i, k
    .local num sum
    size = elements matrix
    i = 0
  forward:
    row = matrix[i]
    sum = vector[i]
    k = 0
  forward_term:
    if k >= i goto forward_done
    $N0 = row[k]
    $N1 = vector[k]
    $N0 *= $N1
    sum -= $N0
    inc k
    goto forward_term
  forward_done:
    $N0 = row[i]
    sum /= $N0
    vector[i] = sum
    inc i
    if i < size goto forward

  backward:
    dec i
    sum = vector[i]
    k = i + 1
  backward_term:
    if k >= size goto backward_done
    $N0 = matrix[k;i]
    $N1 = vector[k]
    $N0 *= $N1
    sum -= $N0
    inc k
    goto backward_term
  backward_done:
    $N0 = matrix[i;i]
    sum /= $N0
    vector[i] = sum
    if i > 0 goto backward
.end

# Moves each area a tenth of the way to that which would be fully stressed.
.sub resize
    .param pmc moves
    .param pmc unknowns
    .param pmc cosines
    .param pmc lengths
    .param pmc areas
    .local int bar, bars, i, stop, overstressed
    .local num stretch, span, usage, area, volume
    bars = elements lengths
    overstressed = 0
    volume = 0.0
    bar = 0
  next_bar:
    stretch = 0.0
    i = bar * 4
    stop = i + 4
  next_end:
    $I0 = unknowns[i]
    $N0 = moves[$I0]
    $N1 = cosines[i]
    $N0 *= $N1
    stretch += $N0
    inc i
    if i < stop goto next_end
    span = lengths[bar]
    usage = abs stretch
    usage *= ELASTICITY
    usage /= span
    usage /= ALLOWED_STRESS
    if usage <= 1.1 goto rescale
    inc overstressed
  rescale:
    $N0 = usage * 0.1
    $N0 += 0.9
    area = areas[bar]
    area *= $N0
    if area >= SMALLEST_AREA goto keep
    area = SMALLEST_AREA
  keep:
    areas[bar] = area
    area *= span
    volume += area
    inc bar
    if bar < bars goto next_bar
    .return (overstressed, volume)
.end

.sub main :main
    .param pmc argv
    .local pmc position, unknowns, cosines, lengths, areas, matrix, vector
    .local int cases, case, size, seed, at, overstressed
    .local num volume, sag
    cases = argv[1]
    position = place_joints()
    size = elements position
    (unknowns, cosines, lengths) = lay_bars(position)
    areas = new 'ResizableFloatArray'
    $I0 = elements lengths
  first_guess:
    push areas, 500.0
    dec $I0
    if $I0 goto first_guess

    seed = 1890
    overstressed = 0
    sag = 0.0
    case = 0
  next_case:
    vector = zeros(size)
    at = 1
  load_deck:
    seed *= 48271
    seed %= 2147483647
    $I0 = seed % 30000
    $N0 = -5000 - $I0
    vector[at] = $N0
    at += 4
    if at < size goto load_deck
    matrix = assemble(size, unknowns, cosines, lengths, areas)
    factor(matrix)
    solve(matrix, vector)
    ($I0, volume) = resize(vector, unknowns, cosines, lengths, areas)
    overstressed += $I0
    at = PANELS * 2
    inc at
    $N0 = vector[at]
    sag -= $N0
    inc case
    if case < cases goto next_case

    $P0 = new 'ResizablePMCArray'
    push $P0, overstressed
    sag /= cases
    push $P0, sag
    volume /= 1.0e6
    push $P0, volume
    $S0 = sprintf "overstressed %d\nmean sag %.4f mm\nsteel %.4f litres\n", $P0
    print $S0
.end
