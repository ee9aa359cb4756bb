-- Renders made-up wiki pages to HTML and indexes their links.

local vocabulary = {
  "river", "Stone", "harbour", "the", "of", "and", "North", "bridge",
  "a<b", "salt&pepper", "Market", "tower", "old", "in", "Castle", "road",
}
local SPAN_TAGS = { ["*"] = "strong", ["_"] = "em", ["`"] = "code" }
local links = {}

local seed = 4242
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function word() return vocabulary[random(#vocabulary) + 1] end

local function invent_phrase(count)
  local words = {}
  for i = 1, count do
    local text = word()
    local style = random(14)
    if style == 3 then
      text = "[" .. text .. " " .. word() .. "]"
    elseif style < 3 then
      local mark = ("*_`"):sub(style + 1, style + 1)
      text = mark .. text .. mark
    end
    words[i] = text
  end
  return table.concat(words, " ")
end

local function invent_page()
  local lines = {}
  for i = 1, 30 do
    local kind = random(10)
    if kind == 0 then
      local marks = ("="):rep(random(3) + 1)
      lines[i] = marks .. " " .. invent_phrase(3)
    elseif kind < 3 then
      lines[i] = "- " .. invent_phrase(5)
    elseif kind == 3 then
      local label = invent_phrase(2)
      lines[i] = "|" .. label .. "|" .. random(5000)
    elseif kind == 4 then
      lines[i] = ""
    else
      lines[i] = invent_phrase(11)
    end
  end
  return table.concat(lines, "\n")
end

-- Lower-case runs of letters and digits, joined by hyphens.
local function slug(text)
  local runs = {}
  for run in text:lower():gmatch("%w+") do runs[#runs + 1] = run end
  return table.concat(runs, "-")
end

local function render_inline(text)
  local html, start = "", 1
  while true do
    local at = text:find("[*_`[<&]", start)
    if not at then return html .. text:sub(start) end
    local char = text:sub(at, at)
    html = html .. text:sub(start, at - 1)
    start = at + 1
    if char == "<" then
      html = html .. "&lt;"
    elseif char == "&" then
      html = html .. "&amp;"
    else
      local stop = text:find(char == "[" and "]" or char, start, true)
      if stop then
        local inner = text:sub(start, stop - 1)
        start = stop + 1
        if char == "[" then
          local target = slug(inner)
          links[target] = (links[target] or 0) + 1
          html = html .. '<a href="/' .. target .. '">' .. render_inline(inner) .. "</a>"
        else
          local tag = SPAN_TAGS[char]
          html = html .. "<" .. tag .. ">" .. render_inline(inner) .. "</" .. tag .. ">"
        end
      else
        html = html .. char
      end
    end
  end
end

-- Closes the open block and opens the wanted one, unless they are the same.
local function switch_block(out, current, wanted)
  if current ~= wanted then
    if current then out[#out + 1] = "</" .. current .. ">\n" end
    if wanted then out[#out + 1] = "<" .. wanted .. ">" end
  end
  return wanted
end

local function render_page(source)
  local out, block = {}, nil
  for line in (source .. "\n"):gmatch("([^\n]*)\n") do
    local marker = line:sub(1, 1)
    if line == "" then
      block = switch_block(out, block, nil)
    elseif marker == "=" then
      block = switch_block(out, block, nil)
      local level = line:find(" ", 1, true) - 1
      local title = line:sub(level + 2)
      out[#out + 1] = ('<h%d id="%s">%s</h%d>\n'):format(level, slug(title), render_inline(title), level)
    elseif marker == "-" then
      block = switch_block(out, block, "ul")
      out[#out + 1] = "<li>" .. render_inline(line:sub(3)) .. "</li>\n"
    elseif marker == "|" then
      block = switch_block(out, block, "table")
      out[#out + 1] = "<tr>"
      for cell in line:gmatch("[^|]+") do
        out[#out + 1] = "<td>" .. render_inline(cell) .. "</td>"
      end
      out[#out + 1] = "</tr>\n"
    else
      block = switch_block(out, block, "p")
      out[#out + 1] = render_inline(line) .. "\n"
    end
  end
  switch_block(out, block, nil)
  return table.concat(out)
end

local source_size, html_size, checksum = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local source = invent_page()
  local html = render_page(source)
  source_size, html_size = source_size + #source, html_size + #html
  -- Every seventh character is enough to notice a difference.
  for at = 1, #html, 7 do checksum = (checksum * 33 + html:byte(at)) % 1000000007 end
end

local targets, best, best_count = 0, "", 0
for target, count in pairs(links) do
  targets = targets + 1
  if count > best_count or count == best_count and target < best then
    best, best_count = target, count
  end
end

io.write(("source %d\nhtml %d\ntargets %d\nmost linked %s %d\nchecksum %d\n"):format(
  source_size, html_size, targets, best, best_count, checksum))
