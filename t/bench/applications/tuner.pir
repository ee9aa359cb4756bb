# An instrument tuner: synthesises noisy notes, filters them, and finds each
# pitch from the peak of a windowed Fourier transform.
# size: 6000

.const int FRAME = 1024
.const num RATE = 8000.0
.const num SEMITONE = 1.0594630943592953

# The tables come from turning a unit vector by one FRAME-th of a circle at a time.
.const num TURN_COSINE = 0.9999811752826011
.const num TURN_SINE = 0.006135884649154475

# A uniform number between 0 and 1.
.sub uniform
    .local pmc seed
    seed = get_global 'seed'
    $I0 = seed
    $I0 = $I0 * 48271
    $I0 = $I0 % 2147483647
    seed = $I0
    $N0 = $I0
    $N0 = $N0 / 2147483647.0
    .return ($N0)
.end

.sub new_frame
    $P0 = new ['FixedFloatArray']
    $P0 = FRAME
    .return ($P0)
.end

.sub make_tables
    .local pmc cosines, sines, window, reversed
    .local int i, half
    .local num cosine, sine
    cosines = new_frame()
    sines = new_frame()
    window = new_frame()
    reversed = new ['FixedIntegerArray']
    reversed = FRAME
    reversed[0] = 0
    half = FRAME / 2
    cosine = 1.0
    sine = 0.0
    i = 0
  entry:
    sines[i] = sine
    cosines[i] = cosine
    $N0 = cosine * 0.5
    $N0 = 0.5 - $N0
    window[i] = $N0
    $I0 = i >> 1
    $I0 = reversed[$I0]
    $I0 = $I0 >> 1
    $I1 = i & 1
    $I1 = $I1 * half
    $I0 = $I0 + $I1
    reversed[i] = $I0
    $N0 = sine * TURN_SINE
    $N1 = cosine * TURN_SINE
    cosine = cosine * TURN_COSINE
    cosine = cosine - $N0
    sine = sine * TURN_COSINE
    sine = sine + $N1
    inc i
    if i < FRAME goto entry
    set_global 'cosines', cosines
    set_global 'sines', sines
    set_global 'window', window
    set_global 'reversed', reversed
.end

# A fading sawtooth, which is rich in overtones, under white noise.
.sub synthesise
    .param num frequency
    .local pmc samples
    .local num phase, advance, level, sample
    .local int i
    samples = new_frame()
    advance = frequency / RATE
    phase = uniform()
    level = 1.0
    i = 0
  next_sample:
    sample = phase - 0.5
    sample = sample * level
    $N0 = uniform()
    $N0 = $N0 - 0.5
    $N0 = $N0 * 0.6
    sample = sample + $N0
    samples[i] = sample
    level = level * 0.999
    phase = phase + advance
    if phase < 1.0 goto in_range
    phase = phase - 1.0
  in_range:
    inc i
    if i < FRAME goto next_sample
    .return (samples)
.end

# Two one-pole stages in series; returns the power that is left.
.sub low_pass
    .param pmc samples
    .param num gain
    .local num first, second, energy
    .local int i
    first = 0.0
    second = 0.0
    energy = 0.0
    i = 0
  next_sample:
    $N0 = samples[i]
    $N0 = $N0 - first
    $N0 = $N0 * gain
    first = first + $N0
    $N0 = first - second
    $N0 = $N0 * gain
    second = second + $N0
    samples[i] = second
    $N0 = second * second
    energy = energy + $N0
    inc i
    if i < FRAME goto next_sample
    energy = energy / FRAME
    .return (energy)
.end

.sub transform
    .param pmc samples
    .local pmc real, imaginary, cosines, sines, window, reversed
    .local int i, span, width, stride, offset, top, bottom
    .local num cosine, sine, turned_real, turned_imaginary
    cosines = get_global 'cosines'
    sines = get_global 'sines'
    window = get_global 'window'
    reversed = get_global 'reversed'
    real = new_frame()
    imaginary = new_frame()
    i = 0
  load:
    $I0 = reversed[i]
    $N0 = samples[$I0]
    $N1 = window[$I0]
    $N0 = $N0 * $N1
    real[i] = $N0
    imaginary[i] = 0.0
    inc i
    if i < FRAME goto load

    span = 1
  stage:
    width = span * 2
    stride = FRAME / width
    offset = 0
  twiddle:
    $I0 = offset * stride
    cosine = cosines[$I0]
    sine = sines[$I0]
    top = offset
  butterfly:
    bottom = top + span
    $N0 = real[bottom]
    $N1 = imaginary[bottom]
    turned_real = $N0 * cosine
    $N2 = $N1 * sine
    turned_real = turned_real + $N2
    turned_imaginary = $N1 * cosine
    $N2 = $N0 * sine
    turned_imaginary = turned_imaginary - $N2
    $N0 = real[top]
    $N1 = imaginary[top]
    $N2 = $N0 - turned_real
    real[bottom] = $N2
    $N2 = $N1 - turned_imaginary
    imaginary[bottom] = $N2
    $N2 = $N0 + turned_real
    real[top] = $N2
    $N2 = $N1 + turned_imaginary
    imaginary[top] = $N2
    top = top + width
    if top < FRAME goto butterfly
    inc offset
    if offset < span goto twiddle
    span = width
    if span < FRAME goto stage
    .return (real, imaginary)
.end

.sub strongest_frequency
    .param pmc real
    .param pmc imaginary
    .local pmc magnitudes
    .local int bin, bins, peak
    .local num highest, left, right
    magnitudes = new ['ResizableFloatArray']
    bins = FRAME / 2
    highest = 0.0
    peak = 1
    bin = 0
  next_bin:
    $N0 = real[bin]
    $N1 = imaginary[bin]
    $N0 = $N0 * $N0
    $N1 = $N1 * $N1
    $N0 = $N0 + $N1
    $N0 = sqrt $N0
    push magnitudes, $N0
    if bin == 0 goto lower
    if bin == bins goto lower
    if $N0 <= highest goto lower
    highest = $N0
    peak = bin
  lower:
    inc bin
    if bin <= bins goto next_bin

    # The true peak lies between bins: fit a parabola to its neighbours.
    $I0 = peak - 1
    left = magnitudes[$I0]
    $I0 = peak + 1
    right = magnitudes[$I0]
    $N0 = left - right
    $N1 = left + right
    $N2 = highest * 2.0
    $N1 = $N1 - $N2
    $N0 = $N0 / $N1
    $N0 = $N0 * 0.5
    $N0 = $N0 + peak
    $N0 = $N0 * RATE
    $N0 = $N0 / FRAME
    .return ($N0)
.end

.sub main :main
    .param pmc argv
    .local pmc samples, real, imaginary, figures
    .local int notes, note, in_tune
    .local num played, heard, cents, total_cents, total_power
    notes = argv[1]
    $P0 = box 4242
    set_global 'seed', $P0
    make_tables()
    in_tune = 0
    total_cents = 0.0
    total_power = 0.0
    note = 0
  next_note:
    $N0 = uniform()
    $N0 = $N0 * 36.0
    $I0 = floor $N0
    played = 110.0
  raise:
    if $I0 == 0 goto play
    played = played * SEMITONE
    dec $I0
    goto raise
  play:
    samples = synthesise(played)
    $N0 = low_pass(samples, 0.55)
    total_power = total_power + $N0
    (real, imaginary) = transform(samples)
    heard = strongest_frequency(real, imaginary)
    # Close to the pitch, cents are nearly linear in the ratio.
    cents = heard / played
    cents = cents - 1.0
    cents = cents * 1731.234
    cents = abs cents
    total_cents = total_cents + cents
    if cents >= 1.0 goto off_pitch
    inc in_tune
  off_pitch:
    inc note
    if note < notes goto next_note

    figures = new ['ResizablePMCArray']
    push figures, in_tune
    push figures, notes
    $N0 = total_cents / notes
    push figures, $N0
    $N0 = total_power / notes
    push figures, $N0
    $S0 = sprintf "%d of %d notes within a cent\nmean error %.4f cents\nmean power %.6f\n", figures
    print $S0
.end
