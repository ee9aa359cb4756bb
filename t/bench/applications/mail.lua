-- Composes mail messages with folded headers and quoted-printable or base64 bodies,
-- then parses each one again and checks that its text survived.

local byte, char, find, sub = string.byte, string.char, string.find, string.sub
local concat, floor = table.concat, math.floor

local BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local HEX = "0123456789ABCDEF"
-- The two versions of Lua share no shift operator.
local POWER = { [0] = 1, 2, 4, 8, 16, 32, 64 }

local function split(separator, text)
  local pieces, count, from = {}, 1, 1
  local at = find(text, separator, 1, true)
  while at do
    pieces[count] = sub(text, from, at - 1)
    count, from = count + 1, at + 1
    at = find(text, separator, from, true)
  end
  pieces[count] = sub(text, from)
  return pieces
end

local seed = 822
local words = split(" ", "the meeting is moved to Friday please confirm total=42 invoice attached a\tb thanks ~draft~ and budget for review")

local function phrase(count)
  local chosen = {}
  for i = 1, count do
    seed = seed * 48271 % 2147483647
    chosen[i] = words[seed % #words + 1]
  end
  return concat(chosen, " ")
end

local function digest(sum, text)
  for i = 1, #text do sum = (sum * 33 + byte(text, i)) % 16777213 end
  return sum
end

-- A long header goes on in lines that begin with a space.
local function fold(name, value)
  local folded, line = "", name .. ":"
  for _, word in ipairs(split(" ", value)) do
    if #line + #word >= 40 then
      folded, line = folded .. line .. "\n", ""
    end
    line = line .. " " .. word
  end
  return folded .. line
end

local function to_quoted(text)
  local out, count, column = {}, 0, 0
  for i = 1, #text do
    if column >= 72 then
      count, column = count + 1, 0
      out[count] = "=\n"
    end
    local code = byte(text, i)
    count = count + 1
    if code < 32 or code == 61 or code > 125 then
      local high, low = floor(code / 16) + 1, code % 16 + 1
      out[count] = "=" .. sub(HEX, high, high) .. sub(HEX, low, low)
      column = column + 3
    else
      out[count] = char(code)
      column = column + 1
    end
  end
  return concat(out)
end

local function from_quoted(text)
  local pieces = split("=", text)
  for i = 2, #pieces do
    local piece = pieces[i]
    local first = sub(piece, 1, 1)
    if first == "\n" then
      pieces[i] = sub(piece, 2)
    else
      local high, low = find(HEX, first, 1, true) - 1, find(HEX, sub(piece, 2, 2), 1, true) - 1
      pieces[i] = char(high * 16 + low) .. sub(piece, 3)
    end
  end
  return concat(pieces)
end

local function to_base64(text)
  local out, count, bits, held = {}, 0, 0, 0
  for i = 1, #text do
    bits, held = bits * 256 + byte(text, i), held + 8
    repeat
      held = held - 6
      local digit = floor(bits / POWER[held])
      count = count + 1
      out[count] = sub(BASE64, digit + 1, digit + 1)
      bits = bits - digit * POWER[held]
    until held < 6
    if i % 57 == 0 then
      count = count + 1
      out[count] = "\n"
    end
  end
  if held > 0 then
    -- Two bits left over need two padding signs, and four need one.
    local digit = bits * POWER[6 - held]
    out[count + 1] = sub(BASE64, digit + 1, digit + 1) .. (held == 2 and "==" or "=")
  end
  return concat(out)
end

local function from_base64(text)
  local out, count, bits, held = {}, 0, 0, 0
  for i = 1, #text do
    local at = find(BASE64, sub(text, i, i), 1, true)
    if at then
      bits, held = bits * 64 + at - 1, held + 6
      if held >= 8 then
        held = held - 8
        local code = floor(bits / POWER[held])
        count = count + 1
        out[count] = char(code)
        bits = bits - code * POWER[held]
      end
    end
  end
  return concat(out)
end

local function parse(wire)
  local gap = find(wire, "\n\n", 1, true)
  local headers, body = {}, sub(wire, gap + 2)
  local name
  for _, line in ipairs(split("\n", sub(wire, 1, gap - 1))) do
    if byte(line) == 32 then
      headers[name] = headers[name] .. line
    else
      local colon = find(line, ": ", 1, true)
      name = sub(line, 1, colon - 1):lower()
      headers[name] = sub(line, colon + 2)
    end
  end
  if headers["content-transfer-encoding"]:lower() == "base64" then return headers, from_base64(body) end
  return headers, from_quoted(body)
end

local intact, bytes, checksum = 0, 0, 0
for n = 0, tonumber(arg[1]) - 1 do
  local subject = phrase(14)
  local body = phrase(90)
  local encoding, encoded
  if n % 3 == 0 then
    encoding, encoded = "BASE64", to_base64(body)
  else
    encoding, encoded = "Quoted-Printable", to_quoted(body)
  end
  local wire = string.format("Message-ID: <%06d@mail.example>\n%s\nContent-Transfer-Encoding: %s\n\n%s", n, fold("Subject", subject), encoding, encoded)
  bytes = bytes + #wire
  checksum = digest(checksum, wire)
  local headers, text = parse(wire)
  if headers.subject == subject and text == body then intact = intact + 1 end
end
print(string.format("intact: %d\nbytes: %d\nchecksum: %d", intact, bytes, checksum))
