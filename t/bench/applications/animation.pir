# Builds random animations out of tweens, sequences, loops and blends, each one a closure
# from time to position, and plays them while watchers follow the motion.
# size: 22000

.sub 'make_random'
    .param pmc seed
    .lex 'seed', seed
    .const 'Sub' draw = 'draw'
    $P0 = newclosure draw
    .return ($P0)
.end

.sub 'draw' :anon :outer('make_random')
    .param int limit
    $P0 = find_lex 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

# An easing reshapes time, which always runs from 0 to 1.
.sub 'ease_square'
    .param num t
    t *= t
    .return (t)
.end

.sub 'ease_smooth'
    .param num t
    $N0 = t * 2.0
    $N0 = 3.0 - $N0
    $N0 *= t
    $N0 *= t
    .return ($N0)
.end

.sub 'mirror'
    .param pmc easing
    .lex 'easing', easing
    .const 'Sub' mirrored = 'mirrored'
    $P0 = newclosure mirrored
    .return ($P0)
.end

.sub 'mirrored' :anon :outer('mirror')
    .param num t
    $P0 = find_lex 'easing'
    t = 1.0 - t
    t = $P0(t)
    t = 1.0 - t
    .return (t)
.end

.sub 'tween'
    .param pmc start
    .param pmc distance
    .param pmc easing
    .lex 'start', start
    .lex 'distance', distance
    .lex 'easing', easing
    .const 'Sub' tween_at = 'tween_at'
    $P0 = newclosure tween_at
    .return ($P0)
.end

.sub 'tween_at' :anon :outer('tween')
    .param num t
    $P0 = find_lex 'easing'
    $N0 = $P0(t)
    $P0 = find_lex 'distance'
    $N1 = $P0
    $N0 *= $N1
    $P0 = find_lex 'start'
    $N1 = $P0
    $N0 += $N1
    .return ($N0)
.end

# Joins two motions in one of three ways. The share is the first one's part of the time or weight.
.sub 'combine'
    .param int way
    .param pmc first
    .param pmc second
    .param pmc share
    .lex 'first', first
    .lex 'second', second
    .lex 'share', share
    .const 'Sub' sequence_at = 'sequence_at'
    .const 'Sub' blend_at = 'blend_at'
    .const 'Sub' loop_at = 'loop_at'
    if way == 0 goto blend
    if way == 1 goto loop
    $P0 = newclosure sequence_at
    .return ($P0)
  blend:
    $P0 = newclosure blend_at
    .return ($P0)
  loop:
    $P0 = newclosure loop_at
    .return ($P0)
.end

.sub 'sequence_at' :anon :outer('combine')
    .param num t
    .local num share
    $P0 = find_lex 'share'
    share = $P0
    if t >= share goto later
    t /= share
    $P0 = find_lex 'first'
    .tailcall $P0(t)
  later:
    t -= share
    share = 1.0 - share
    t /= share
    $P0 = find_lex 'second'
    .tailcall $P0(t)
.end

.sub 'blend_at' :anon :outer('combine')
    .param num t
    $P0 = find_lex 'first'
    $N0 = $P0(t)
    $P0 = find_lex 'second'
    $N1 = $P0(t)
    $P0 = find_lex 'share'
    $N2 = $P0
    $N0 -= $N1
    $N0 *= $N2
    $N0 += $N1
    .return ($N0)
.end

# The second motion repeats three times, as a small wobble on top of the first.
.sub 'loop_at' :anon :outer('combine')
    .param num t
    $P0 = find_lex 'first'
    $N0 = $P0(t)
    t *= 3.0
    $N1 = floor t
    t -= $N1
    $P0 = find_lex 'second'
    $N1 = $P0(t)
    $N1 *= 0.125
    $N0 += $N1
    .return ($N0)
.end

# Returns a watcher that calls back whenever the position crosses the line.
.sub 'tripwire'
    .param pmc line
    .param pmc on_cross
    .local pmc was_beyond
    .lex 'line', line
    .lex 'on_cross', on_cross
    .lex 'was_beyond', was_beyond
    was_beyond = box 0
    .const 'Sub' watch = 'watch'
    $P0 = newclosure watch
    .return ($P0)
.end

.sub 'watch' :anon :outer('tripwire')
    .param num position
    $P0 = find_lex 'line'
    $N0 = $P0
    $I0 = isgt position, $N0
    $P0 = find_lex 'was_beyond'
    if $P0 == $I0 goto done
    $P0 = box $I0
    store_lex 'was_beyond', $P0
    $P0 = find_lex 'on_cross'
    $P0()
  done:
.end

.sub 'main' :main
    .param pmc argv
    .local pmc random, easings, crossings, invent, on_cross, motion, watcher
    .local int scenes, frame
    .local num position, previous, travelled
    .lex 'random', random
    .lex 'easings', easings
    .lex 'crossings', crossings
    .lex 'invent', invent
    scenes = argv[1]
    random = 'make_random'(1928)
    crossings = box 0
    easings = new 'ResizablePMCArray'
    $P0 = get_global 'ease_square'
    push easings, $P0
    $P0 = 'mirror'($P0)
    push easings, $P0
    $P0 = get_global 'ease_smooth'
    push easings, $P0
    .const 'Sub' invent_motion = 'invent_motion'
    invent = newclosure invent_motion
    .const 'Sub' count_crossing = 'count_crossing'
    on_cross = newclosure count_crossing
    travelled = 0.0
  scene:
    motion = invent(4)
    $I0 = random(400)
    watcher = 'tripwire'($I0, on_cross)
    previous = motion(0.0)
    frame = 1
  play:
    $N0 = frame
    $N0 /= 48.0
    position = motion($N0)
    watcher(position)
    $N0 = position - previous
    abs $N0
    travelled += $N0
    previous = position
    inc frame
    if frame <= 48 goto play
    dec scenes
    if scenes > 0 goto scene
    print 'crossings: '
    say crossings
    $I0 = floor travelled
    print 'distance travelled: '
    say $I0
.end

.sub 'count_crossing' :anon :outer('main')
    $P0 = find_lex 'crossings'
    inc $P0
.end

.sub 'invent_motion' :anon :outer('main')
    .param int depth
    .local pmc random, invent, first, second
    .local int way, start, distance
    random = find_lex 'random'
    if depth == 0 goto simple
    way = random(5)
    if way == 4 goto simple
    dec depth
    invent = find_lex 'invent'
    first = invent(depth)
    second = invent(depth)
    $I0 = random(9)
    $N0 = $I0
    $N0 += 4.0
    $N0 /= 16.0
    .tailcall 'combine'(way, first, second, $N0)
  simple:
    start = random(400)
    distance = random(300)
    distance -= 150
    $I0 = random(3)
    $P0 = find_lex 'easings'
    $P0 = $P0[$I0]
    .tailcall 'tween'(start, distance, $P0)
.end
