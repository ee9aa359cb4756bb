# A music sequencer. Each voice is a pipeline of coroutines that make up notes
# and transform them; a mixer merges the voices in time order, and the result
# is encoded as a track of bytes with variable-length time deltas.
# A note is an array: start, duration, pitch, velocity. A null ends a stream.
# size: 2400

.macro_const START 0
.macro_const DURATION 1
.macro_const PITCH 2
.macro_const VELOCITY 3
.macro_const SONG_TICKS 30720

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

.sub make_note
    .param int start
    .param int duration
    .param int pitch
    .param int velocity
    $P0 = new 'FixedIntegerArray'
    $P0 = 4
    $P0[.START] = start
    $P0[.DURATION] = duration
    $P0[.PITCH] = pitch
    $P0[.VELOCITY] = velocity
    .return ($P0)
.end

# A stream is a private copy of a coroutine, run up to its first, empty yield
# so that it has taken its arguments.
.sub open_stream
    .param string name
    .param pmc arguments :slurpy
    $P0 = get_global name
    $P1 = clone $P0
    $P1(arguments :flat)
    .return ($P1)
.end

.sub list
    .param pmc items :slurpy
    .return (items)
.end

# A random walk over two octaves of a scale.
.sub melody
    .param int root
    .param pmc scale
    .local int now, degree, steps, duration, pitch
    .yield ()
    steps = elements scale
    degree = 0
    now = 0
  next_note:
    $I0 = random(5)
    degree += $I0
    degree -= 2
    $I0 = steps * 2
    degree += $I0
    degree %= $I0
    $I0 = degree % steps
    pitch = scale[$I0]
    pitch += root
    if degree < steps goto timing
    pitch += 12
  timing:
    duration = random(4)
    inc duration
    duration *= 120
    $P0 = make_note(now, duration, pitch, 80)
    .yield ($P0)
    now += duration
    if now < .SONG_TICKS goto next_note
    null $P0
    .yield ($P0)
.end

# Repeats a figure until the song is over.
.sub ostinato
    .param int root
    .param pmc figure
    .param int duration
    .local pmc offsets
    .local int now
    .yield ()
    now = 0
  again:
    offsets = iter figure
  next_note:
    unless offsets goto again
    $I0 = shift offsets
    $I0 += root
    $P0 = make_note(now, duration, $I0, 64)
    .yield ($P0)
    now += duration
    if now < .SONG_TICKS goto next_note
    null $P0
    .yield ($P0)
.end

# Breaks each note into a chord played one tone at a time.
.sub arpeggio
    .param pmc source
    .param pmc chord
    .local pmc note, intervals
    .local int now, duration, pitch, velocity
    .yield ()
  next_note:
    note = source()
    if null note goto done
    now = note[.START]
    duration = note[.DURATION]
    $I0 = elements chord
    duration /= $I0
    velocity = note[.VELOCITY]
    intervals = iter chord
  next_tone:
    unless intervals goto next_note
    pitch = note[.PITCH]
    $I0 = shift intervals
    pitch += $I0
    $P0 = make_note(now, duration, pitch, velocity)
    .yield ($P0)
    now += duration
    goto next_tone
  done:
    .yield (note)
.end

# Drops a note now and then, and leans on those that fall on a beat.
.sub humanize
    .param pmc source
    .param int rest_percent
    .local pmc note
    .yield ()
  next_note:
    note = source()
    if null note goto done
    $I0 = random(100)
    if $I0 < rest_percent goto next_note
    $I0 = random(11)
    $I1 = note[.VELOCITY]
    $I1 += $I0
    $I0 = note[.START]
    $I0 %= 480
    if $I0 goto play
    $I1 += 16
  play:
    note[.VELOCITY] = $I1
    .yield (note)
    goto next_note
  done:
    .yield (note)
.end

.sub mixer
    .param pmc sources :slurpy
    .local pmc voices, voice, earliest, cursor, note
    .local int soonest
    .yield ()
    voices = new 'ResizablePMCArray'
    cursor = iter sources
  prime:
    unless cursor goto choose
    $P0 = shift cursor
    note = $P0()
    voice = new 'Hash'
    voice['source'] = $P0
    voice['next'] = note
    push voices, voice
    goto prime

  choose:
    null earliest
    cursor = iter voices
  compare:
    unless cursor goto chosen
    voice = shift cursor
    note = voice['next']
    if null note goto compare
    $I0 = note[.START]
    if null earliest goto sooner
    if $I0 >= soonest goto compare
  sooner:
    earliest = voice
    soonest = $I0
    goto compare
  chosen:
    if null earliest goto done
    note = earliest['next']
    .yield (note)
    $P0 = earliest['source']
    note = $P0()
    earliest['next'] = note
    goto choose
  done:
    .yield (earliest)
.end

.sub arrange_song
    .local pmc scale, figure, chord, lead, bass, harp
    .local int key
    key = random(12)
    key += 36
    scale = list(0, 2, 3, 5, 7, 8, 10)
    $I0 = key + 24
    lead = open_stream('melody', $I0, scale)
    lead = open_stream('humanize', lead, 10)
    figure = list(0, 0, 7, 5, 3, 7)
    bass = open_stream('ostinato', key, figure, 480)
    figure = list(0, 5, 8, 7)
    chord = list(0, 3, 7, 12)
    $I0 = key + 12
    harp = open_stream('ostinato', $I0, figure, 960)
    harp = open_stream('arpeggio', harp, chord)
    harp = open_stream('humanize', harp, 4)
    .tailcall open_stream('mixer', lead, bass, harp)
.end

# Seven bits a byte, low bits first; the top bit says that more follow.
.sub write_quantity
    .param pmc track
    .param int value
  more:
    if value < 128 goto last
    $I0 = value & 127
    $I0 |= 128
    push track, $I0
    value >>= 7
    goto more
  last:
    push track, value
.end

.sub encode
    .param pmc song
    .local pmc track, note
    .local int now, notes
    track = new 'ResizableIntegerArray'
    now = 0
    notes = 0
  next_note:
    note = song()
    if null note goto done
    $I0 = note[.START]
    $I1 = $I0 - now
    now = $I0
    write_quantity(track, $I1)
    $I0 = note[.PITCH]
    push track, $I0
    $I0 = note[.VELOCITY]
    push track, $I0
    $I0 = note[.DURATION]
    write_quantity(track, $I0)
    inc notes
    goto next_note
  done:
    .return (track, notes)
.end

.sub main :main
    .param pmc argv
    .local pmc song, track, cursor
    .local int songs, notes, bytes, checksum
    songs = argv[1]
    $P0 = box 440
    set_global 'seed', $P0
    notes = 0
    bytes = 0
    checksum = 0
  next_song:
    if songs == 0 goto report
    dec songs
    song = arrange_song()
    (track, $I0) = encode(song)
    notes += $I0
    $I0 = elements track
    bytes += $I0
    cursor = iter track
  next_byte:
    unless cursor goto next_song
    $I0 = shift cursor
    checksum *= 257
    checksum += $I0
    checksum %= 1000000007
    goto next_byte
  report:
    print 'notes '
    say notes
    print 'bytes '
    say bytes
    print 'checksum '
    say checksum
.end
