-- Fits text to the screen. Widths are in cells.
local M = {}

M.width = vim.api.nvim_strwidth

---Splits a text at newlines. One at its end starts no further line.
---@param text string
---@return string[]
function M.lines(text)
  local lines = vim.split(text, '\n', { plain = true })
  if lines[#lines] == '' then
    lines[#lines] = nil
  end
  return lines
end

---Returns the start of a line that fits, which is at least one character.
---@param line string
---@param from integer a byte index
---@param width integer
---@return string
local function head(line, from, width)
  local piece = line:sub(from, from + width)
  if not piece:find('[\128-\255]') then
    return piece:sub(1, width)
  end
  local used, bytes = 0, 0
  for char in line:sub(from, from + 4 * width + 3):gmatch('.[\128-\191]*') do
    used = used + M.width(char)
    if used > width and bytes > 0 then
      break
    end
    bytes = bytes + #char
  end
  return line:sub(from, from + bytes - 1)
end

---Breaks a line into rows, and drops nothing.
---@param line string
---@param width integer
---@param opts? { words?: boolean, limit?: integer, tabstop?: integer } break at spaces; stop after `limit` rows
---@return string[]
function M.wrap(line, width, opts)
  opts, width = opts or {}, math.max(width, 1)
  line = line:gsub('\t', (' '):rep(opts.tabstop or 4))
  local rows, from = {}, 1
  repeat
    local row = head(line, from, width)
    if opts.words and from + #row <= #line then
      row = row:match('^.*%S ') or row
    end
    rows[#rows + 1], from = row, from + #row
  until from > #line or #rows == opts.limit
  return rows
end

---@param line string
---@param width integer
---@param mark string ends a line that was cut
---@return string
function M.clip(line, width, mark)
  return M.width(line) <= width and line or head(line, 1, math.max(width - M.width(mark), 1)) .. mark
end

---Returns the syntax that suits a file's name. It gives colours only: a filetype would start plugins.
---@param path string
---@param buf integer holds the file's text
---@return string
function M.syntax(path, buf)
  local known, syntax = pcall(vim.filetype.match, { filename = vim.fs.basename(path), buf = buf })
  return known and syntax or ''
end

---Spells one of the server's times in local time, or returns '' where Neovim cannot read it.
---@param time string
---@param format string as for strftime()
---@return string
function M.time(time, format)
  local seconds = vim.fn.exists('*strptime') == 1 and vim.fn.strptime('%FT%T%z', (time:gsub('%.%d+', ''))) or 0
  return seconds > 0 and vim.fn.strftime(format, seconds) or ''
end

return M
