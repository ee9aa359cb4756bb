-- An instrument tuner: synthesises noisy notes, filters them, and finds each
-- pitch from the peak of a windowed Fourier transform.

local FRAME, RATE, SEMITONE = 1024, 8000.0, 1.0594630943592953
-- The tables come from turning a unit vector by one FRAME-th of a circle at a time.
local TURN_COSINE, TURN_SINE = 0.9999811752826011, 0.006135884649154475
local seed = 4242

-- A uniform number between 0 and 1.
local function uniform()
  seed = seed * 48271 % 2147483647
  return seed / 2147483647
end

local cosines, sines, window, reversed = {}, {}, {}, { 0 }
do
  local cosine, sine = 1.0, 0.0
  for i = 0, FRAME - 1 do
    sines[i + 1], cosines[i + 1], window[i + 1] = sine, cosine, 0.5 - cosine * 0.5
    reversed[i + 1] = math.floor((reversed[math.floor(i / 2) + 1] + i % 2 * FRAME) / 2)
    cosine, sine = cosine * TURN_COSINE - sine * TURN_SINE, sine * TURN_COSINE + cosine * TURN_SINE
  end
end

-- A fading sawtooth, which is rich in overtones, under white noise.
local function synthesise(frequency)
  local samples, advance, phase, level = {}, frequency / RATE, uniform(), 1.0
  for i = 1, FRAME do
    samples[i] = (phase - 0.5) * level + (uniform() - 0.5) * 0.6
    level = level * 0.999
    phase = phase + advance
    if phase >= 1.0 then phase = phase - 1.0 end
  end
  return samples
end

-- Two one-pole stages in series; returns the power that is left.
local function low_pass(samples, gain)
  local first, second, energy = 0.0, 0.0, 0.0
  for i = 1, FRAME do
    first = first + (samples[i] - first) * gain
    second = second + (first - second) * gain
    samples[i] = second
    energy = energy + second * second
  end
  return energy / FRAME
end

local function transform(samples)
  local real, imaginary = {}, {}
  for i = 1, FRAME do
    local source = reversed[i] + 1
    real[i], imaginary[i] = samples[source] * window[source], 0.0
  end
  local span = 1
  while span < FRAME do
    local width = span * 2
    local stride = math.floor(FRAME / width)
    for offset = 0, span - 1 do
      local cosine, sine = cosines[offset * stride + 1], sines[offset * stride + 1]
      for top = offset + 1, FRAME, width do
        local bottom = top + span
        local turned_real = real[bottom] * cosine + imaginary[bottom] * sine
        local turned_imaginary = imaginary[bottom] * cosine - real[bottom] * sine
        local top_real, top_imaginary = real[top], imaginary[top]
        real[bottom], imaginary[bottom] = top_real - turned_real, top_imaginary - turned_imaginary
        real[top], imaginary[top] = top_real + turned_real, top_imaginary + turned_imaginary
      end
    end
    span = width
  end
  return real, imaginary
end

local function strongest_frequency(real, imaginary)
  local magnitudes, bins, highest, peak = {}, math.floor(FRAME / 2) + 1, 0.0, 2
  for bin = 1, bins do
    local magnitude = math.sqrt(real[bin] * real[bin] + imaginary[bin] * imaginary[bin])
    magnitudes[bin] = magnitude
    if bin > 1 and bin < bins and magnitude > highest then highest, peak = magnitude, bin end
  end
  -- The true peak lies between bins: fit a parabola to its neighbours.
  local left, right = magnitudes[peak - 1], magnitudes[peak + 1]
  local shift = (left - right) / (left + right - highest * 2.0) * 0.5
  return (shift + (peak - 1)) * RATE / FRAME
end

local notes = tonumber(arg[1])
local in_tune, total_cents, total_power = 0, 0.0, 0.0
for _ = 1, notes do
  local played = 110.0
  for _ = 1, math.floor(uniform() * 36.0) do played = played * SEMITONE end
  local samples = synthesise(played)
  total_power = total_power + low_pass(samples, 0.55)
  local heard = strongest_frequency(transform(samples))
  -- Close to the pitch, cents are nearly linear in the ratio.
  local cents = math.abs((heard / played - 1.0) * 1731.234)
  total_cents = total_cents + cents
  if cents < 1.0 then in_tune = in_tune + 1 end
end
print(("%d of %d notes within a cent"):format(in_tune, notes))
print(("mean error %.4f cents"):format(total_cents / notes))
print(("mean power %.6f"):format(total_power / notes))
