-- Converts N generated wiki pages to HTML: headings, lists, paragraphs,
-- emphasis, code spans and links, and counts the links to each page.

local seed = 2001
local function random_below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function pick(words)
  return words[random_below(#words) + 1]
end

local function make_phrase(words, count)
  local parts = {}
  for i = 1, count do
    local word = pick(words)
    local style = random_below(20) + 1
    if style <= 4 then
      word = ("*_`["):sub(style, style) .. word .. " " .. pick(words) .. ("*_`]"):sub(style, style)
    end
    parts[i] = word
  end
  return table.concat(parts, " ")
end

local function make_page(words)
  local page = ""
  for _ = 1, 30 do
    local kind = random_below(10)
    if kind > 4 then
      page = page .. make_phrase(words, 11)
    elseif kind > 2 then
      page = page .. "- " .. make_phrase(words, 4)
    elseif kind == 2 then
      page = page .. ("="):rep(random_below(3) + 1) .. " " .. make_phrase(words, 4)
    end
    page = page .. "\n"
  end
  return page
end

-- Lower-case words joined by hyphens, so that a title can serve in an address.
local function slug(title)
  local result = ""
  for word in title:gmatch("%w+") do
    result = result == "" and word or result .. "-" .. word
  end
  return result:lower()
end

-- With literal set, markers are plain text, as they are inside a code span.
local function render_inline(out, text, backlinks, literal)
  local position = 1
  while position <= #text do
    local char = text:sub(position, position)
    position = position + 1
    local closing
    if not literal and (char == "*" or char == "_" or char == "`" or char == "[") then
      closing = text:find(char == "[" and "]" or char, position, true)
    end
    if closing then
      local inner = text:sub(position, closing - 1)
      position = closing + 1
      if char == "[" then
        local target = slug(inner)
        backlinks[target] = (backlinks[target] or 0) + 1
        out[#out + 1] = '<a href="/' .. target .. '">'
        render_inline(out, inner, backlinks, true)
        out[#out + 1] = "</a>"
      elseif char == "`" then
        out[#out + 1] = "<code>"
        render_inline(out, inner, backlinks, true)
        out[#out + 1] = "</code>"
      else
        local tag = char == "_" and "em>" or "strong>"
        out[#out + 1] = "<" .. tag
        render_inline(out, inner, backlinks, false)
        out[#out + 1] = "</" .. tag
      end
    elseif char == "&" then
      out[#out + 1] = "&amp;"
    elseif char == "<" then
      out[#out + 1] = "&lt;"
    elseif char == ">" then
      out[#out + 1] = "&gt;"
    else
      out[#out + 1] = char
    end
  end
end

local function switch_block(out, current, wanted)
  if current ~= wanted then
    if current ~= "" then out[#out + 1] = "</" .. current .. ">\n" end
    if wanted ~= "" then out[#out + 1] = "<" .. wanted .. ">" end
  end
  return wanted
end

local function render_page(source, backlinks)
  local out, block = {}, ""
  for line in source:gmatch("([^\n]*)\n") do
    local first = line:sub(1, 1)
    if line == "" then
      block = switch_block(out, block, "")
    elseif first == "=" then
      block = switch_block(out, block, "")
      local level = line:find(" ", 1, true) - 1
      local title = line:sub(level + 2)
      out[#out + 1] = ('<h%d id="%s">'):format(level, slug(title))
      render_inline(out, title, backlinks, false)
      out[#out + 1] = "</h" .. level .. ">\n"
    elseif first == "-" then
      block = switch_block(out, block, "ul")
      out[#out + 1] = "<li>"
      render_inline(out, line:sub(3), backlinks, false)
      out[#out + 1] = "</li>\n"
    else
      block = switch_block(out, block, "p")
      render_inline(out, line, backlinks, false)
      out[#out + 1] = "\n"
    end
  end
  switch_block(out, block, "")
  return table.concat(out)
end

local words = {}
for word in ("river Delta stone of the and bridge R&D a<b Mill tower north old market is near harbour x>y 1848 ferry"):gmatch("%S+") do
  words[#words + 1] = word
end
local backlinks, bytes, checksum = {}, 0, 0
for _ = 1, tonumber(arg[1]) do
  local html = render_page(make_page(words), backlinks)
  bytes = bytes + #html
  for position = 1, #html, 7 do
    checksum = (checksum * 31 + html:byte(position)) % 1000000007
  end
end
local linked = 0
for _ in pairs(backlinks) do linked = linked + 1 end
print("html bytes " .. bytes)
print("checksum " .. checksum)
print("linked pages " .. linked)
print("links to old-mill " .. (backlinks["old-mill"] or 0))
