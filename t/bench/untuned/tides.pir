# Streams N tide gauge readings through a chain of coroutines that drop spikes,
# fill gaps, smooth the level and pick out high and low water.
# size: 1300000

.const int PERIOD = 124
.const int WINDOW = 9

# A stage yields (time, level) and ends its stream with a negative time.
# Each stage is used once, so it finds the one before it by name.

.sub gauge
    .local int readings, time, seed, noise
    .local num phase, level, swing
    $P0 = get_global 'readings'
    readings = $P0
    seed = 1872
    time = 0
  read:
    seed *= 48271
    seed %= 2147483647
    noise = seed % 1000
    if noise < 40 goto lost
    # Two parabolas stand in for a sine wave.
    $I0 = time % PERIOD
    phase = $I0
    phase /= 62.0
    swing = 600.0
    if phase < 1.0 goto rising
    phase -= 1.0
    swing = -600.0
  rising:
    level = 1.0 - phase
    level *= phase
    level *= swing
    $I0 = seed % 13
    $N0 = $I0
    level += $N0
    if noise < 985 goto deliver
    level += 400.0
  deliver:
    .yield (time, level)
  lost:
    inc time
    if time < readings goto read
    .yield (-1, 0.0)
.end

.sub drop_spikes
    .local pmc source, counts
    .local int time
    .local num level, trusted
    source = get_global 'gauge'
    counts = get_global 'counts'
    trusted = 0.0
  read:
    (time, level) = source()
    if time < 0 goto finish
    $N0 = level - trusted
    if $N0 > 200.0 goto spike
    trusted = level
    .yield (time, level)
    goto read
  spike:
    $P0 = counts['spikes']
    inc $P0
    goto read
  finish:
    .yield (-1, 0.0)
.end

.sub fill_gaps
    .local pmc source, counts
    .local int time, last_time
    .local num level, last_level, slope
    source = get_global 'drop_spikes'
    counts = get_global 'counts'
    last_time = -1
    last_level = 0.0
  read:
    (time, level) = source()
    if time < 0 goto finish
    $I0 = time - last_time
    $N0 = $I0
    slope = level - last_level
    slope /= $N0
  bridge:
    inc last_time
    if last_time == time goto deliver
    last_level += slope
    $P0 = counts['filled']
    inc $P0
    .yield (last_time, last_level)
    goto bridge
  deliver:
    last_level = level
    .yield (time, level)
    goto read
  finish:
    .yield (-1, 0.0)
.end

.sub smooth
    .local pmc source, window, samples
    .local int time
    .local num level, sum
    source = get_global 'fill_gaps'
    window = new 'ResizablePMCArray'
  read:
    (time, level) = source()
    if time < 0 goto finish
    push window, level
    $I0 = elements window
    if $I0 < WINDOW goto read
    sum = 0.0
    samples = iter window
  add_sample:
    $N0 = shift samples
    sum += $N0
    if samples goto add_sample
    $P0 = shift window
    sum /= WINDOW
    # The mean belongs to the middle of the window.
    time -= 4
    .yield (time, sum)
    goto read
  finish:
    .yield (-1, 0.0)
.end

# Yields a record for each turn of the tide, and then a null. A turn counts only
# when the water has come well back from it, so that ripples are ignored.
.sub turning_points
    .local pmc source, turn
    .local int time, extreme_time
    .local num level, extreme, direction
    source = get_global 'smooth'
    direction = 1.0
    extreme = 0.0
    extreme_time = 0
  read:
    (time, level) = source()
    if time < 0 goto finish
    $N0 = level - extreme
    $N0 *= direction
    if $N0 > 0.0 goto further
    if $N0 > -30.0 goto read
    turn = new 'Hash'
    turn['time'] = extreme_time
    turn['level'] = extreme
    $S0 = 'high'
    if direction > 0.0 goto named
    $S0 = 'low'
  named:
    turn['kind'] = $S0
    .yield (turn)
    neg direction
  further:
    extreme = level
    extreme_time = time
    goto read
  finish:
    null turn
    .yield (turn)
.end

.sub main :main
    .param pmc argv
    .local pmc counts, turn, names, values
    .local int last_high, longest
    .local num previous, level, travel
    $I0 = argv[1]
    $P0 = box $I0
    set_global 'readings', $P0
    counts = new 'Hash'
    counts['spikes'] = 0
    counts['filled'] = 0
    counts['high'] = 0
    counts['low'] = 0
    set_global 'counts', counts
    last_high = 0
    longest = 0
    previous = 0.0
    travel = 0.0
  next_turn:
    turn = turning_points()
    if null turn goto report
    $S0 = turn['kind']
    $P0 = counts[$S0]
    inc $P0
    level = turn['level']
    $N0 = level - previous
    $N0 = abs $N0
    travel += $N0
    previous = level
    if $S0 != 'high' goto next_turn
    $I0 = turn['time']
    $I1 = $I0 - last_high
    last_high = $I0
    if $I1 <= longest goto next_turn
    longest = $I1
    goto next_turn

  report:
    names = split ' ', 'spikes filled high low'
  next_count:
    $S0 = shift names
    $I0 = counts[$S0]
    print $S0
    print ' '
    say $I0
    if names goto next_count
    values = new 'ResizablePMCArray'
    push values, longest
    push values, travel
    $S0 = sprintf "longest cycle %d, total rise and fall %.2f", values
    say $S0
.end
