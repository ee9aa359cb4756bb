-- A music sequencer built from pipelines of coroutines.

local START, DURATION, PITCH, VELOCITY = 1, 2, 3, 4
local SONG_TICKS = 30720
local yield = coroutine.yield

local seed = 440
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function make_note(start, duration, pitch, velocity)
  return { start, duration, pitch, velocity }
end

-- A stream is run up to its first, empty yield so that it has taken its arguments.
local function open_stream(body, ...)
  local stream = coroutine.wrap(body)
  stream(...)
  return stream
end

-- A random walk over two octaves of a scale.
local function melody(root, scale)
  yield()
  local steps, degree, now = #scale, 0, 0
  repeat
    degree = (degree + random(5) - 2) % (steps * 2)
    local pitch = root + scale[degree % steps + 1] + (degree < steps and 0 or 12)
    local duration = (random(4) + 1) * 120
    yield(make_note(now, duration, pitch, 80))
    now = now + duration
  until now >= SONG_TICKS
end

-- Repeats a figure until the song is over.
local function ostinato(root, figure, duration)
  yield()
  local now = 0
  while true do
    for _, offset in ipairs(figure) do
      yield(make_note(now, duration, root + offset, 64))
      now = now + duration
      if now >= SONG_TICKS then return end
    end
  end
end

-- Breaks each note into a chord played one tone at a time.
local function arpeggio(source, chord)
  yield()
  for note in source do
    local now, duration = note[START], math.floor(note[DURATION] / #chord)
    for _, interval in ipairs(chord) do
      yield(make_note(now, duration, note[PITCH] + interval, note[VELOCITY]))
      now = now + duration
    end
  end
end

-- Drops a note now and then, and leans on those that fall on a beat.
local function humanize(source, rest_percent)
  yield()
  for note in source do
    if random(100) >= rest_percent then
      note[VELOCITY] = note[VELOCITY] + random(11) + (note[START] % 480 == 0 and 16 or 0)
      yield(note)
    end
  end
end

local function mixer(...)
  yield()
  local voices = {}
  for i, source in ipairs { ... } do voices[i] = { source = source, next = source() } end
  while true do
    local earliest, soonest
    for _, voice in ipairs(voices) do
      local note = voice.next
      if note and (not earliest or note[START] < soonest) then
        earliest, soonest = voice, note[START]
      end
    end
    if not earliest then return end
    yield(earliest.next)
    earliest.next = earliest.source()
  end
end

local function arrange_song()
  local key = random(12) + 36
  local lead = open_stream(melody, key + 24, { 0, 2, 3, 5, 7, 8, 10 })
  lead = open_stream(humanize, lead, 10)
  local bass = open_stream(ostinato, key, { 0, 0, 7, 5, 3, 7 }, 480)
  local harp = open_stream(ostinato, key + 12, { 0, 5, 8, 7 }, 960)
  harp = open_stream(arpeggio, harp, { 0, 3, 7, 12 })
  harp = open_stream(humanize, harp, 4)
  return open_stream(mixer, lead, bass, harp)
end

-- Seven bits a byte, low bits first; the top bit says that more follow.
local function write_quantity(track, value)
  while value >= 128 do
    track[#track + 1] = value % 128 + 128
    value = math.floor(value / 128)
  end
  track[#track + 1] = value
end

local function encode(song)
  local track, now, notes = {}, 0, 0
  for note in song do
    write_quantity(track, note[START] - now)
    now = note[START]
    track[#track + 1] = note[PITCH]
    track[#track + 1] = note[VELOCITY]
    write_quantity(track, note[DURATION])
    notes = notes + 1
  end
  return track, notes
end

local notes, bytes, checksum = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local track, count = encode(arrange_song())
  notes, bytes = notes + count, bytes + #track
  for _, byte in ipairs(track) do checksum = (checksum * 257 + byte) % 1000000007 end
end

print("notes " .. notes)
print("bytes " .. bytes)
print("checksum " .. checksum)
