-- Sets random prose in pages of fixed-width type: splits it into words, hyphenates,
-- fills and justifies the lines, and adds headings and page numbers.

local seed = 1455
local syllables = { "a", "in", "ter", "con", "ly", "the", "pro", "ment", "re", "sa", "tion", "or", "di", "ble", "un", "stra" }

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function prose(words, ending)
  local text, capital = {}, true
  for i = 1, words do
    local word = ""
    for _ = 0, random(4) do word = word .. syllables[random(16) + 1] end
    if capital then word = word:sub(1, 1):upper() .. word:sub(2) end
    text[#text + 1] = word
    if i < words then
      capital = random(9) == 0
      text[#text + 1] = capital and ".  " or " "
    end
  end
  text[#text + 1] = ending or "."
  return table.concat(text)
end

local function words_of(text)
  local words = {}
  for word in text:gmatch("%S+") do words[#words + 1] = word end
  return words
end

local function is_vowel(word, position)
  return ("aeiou"):find(word:sub(position, position), 1, true) ~= nil
end

-- The longest head that fits the room and ends before a consonant and a vowel, or nil.
local function break_point(word, room)
  for cut = math.min(#word - 3, room), 2, -1 do
    if not is_vowel(word, cut + 1) and is_vowel(word, cut + 2) then return cut end
  end
end

local function align_line(words, slack, align)
  if align == "justify" then
    local line = words[1]
    for i = 2, #words do
      local extra = math.floor(slack / (#words - i + 1))
      slack = slack - extra
      line = line .. (" "):rep(extra + 1) .. words[i]
    end
    return line
  end
  local line = table.concat(words, " ")
  if align == "left" then return line end
  return (" "):rep(math.floor(slack / 2)) .. line
end

local function paragraph(text, style)
  local align, indent = style.align or "justify", style.indent or 0
  local margin, width = (" "):rep(indent), style.width - indent
  local lines, words, pending, room = {}, words_of(text), {}, width
  local next_word = 1
  while next_word <= #words do
    local word = words[next_word]
    if #word <= room then
      pending[#pending + 1] = word
      room = room - #word - 1
      next_word = next_word + 1
    else
      local cut = break_point(word, room - 1)
      if cut then
        pending[#pending + 1] = word:sub(1, cut) .. "-"
        words[next_word] = word:sub(cut + 1)
        room = room - cut - 2
      end
      lines[#lines + 1] = margin .. align_line(pending, room + 1, align)
      pending, room = {}, width
    end
  end
  lines[#lines + 1] = margin .. align_line(pending, room + 1, align == "justify" and "left" or align)
  return lines
end

-- Only a checksum of each finished page is kept.
local function finish_page(book)
  book.pages = book.pages + 1
  table.insert(book.page, ("%30s[%d]"):format("", book.pages))
  local text, sum = table.concat(book.page, "\n"), book.checksum
  book.page = {}
  for i = 1, #text do sum = (sum * 31 + text:byte(i)) % 1000000007 end
  book.checksum = sum
end

local function add_block(book, text, style)
  local lines = paragraph(text, style)
  lines[#lines + 1] = ""
  for _, line in ipairs(lines) do
    table.insert(book.page, line)
    if line:find("-", 1, true) then book.hyphens = book.hyphens + 1 end
    if #book.page >= 48 then finish_page(book) end
  end
end

local book = { pages = 0, hyphens = 0, checksum = 0, page = {} }
for section = 1, tonumber(arg[1]) do
  add_block(book, ("%d. %s"):format(section, prose(4, ""):upper()), { width = 64, align = "centre" })
  for _ = 1, 3 do add_block(book, prose(random(80) + 20), { width = 64 }) end
  add_block(book, prose(25, "?"), { indent = 8, align = "left", width = 56 })
end
finish_page(book)
print(("%d pages\n%d hyphenated lines\nchecksum %d"):format(book.pages, book.hyphens, book.checksum))
