-- Shows the diff of changes that are already made, with the keys that take them back.
local diff = require('gatepost.diff')
local float = require('gatepost.float')
local pages = require('gatepost.pages')

local M = {}

---@class gatepost.ViewerEvents
---@field back? fun() the user closed the diff with a key
---@field undo_hunk fun(file: gatepost.Diff, hunk: integer)
---@field undo_file fun(file: gatepost.Diff)

---Lists what the pane cannot draw: git's state, and files without lines to show.
---@param shown gatepost.ChangeDiff
---@return string[]
local function notes(shown)
  local lines = vim.list_slice(shown.git or {})
  for _, file in ipairs(shown.files) do
    lines[#lines + 1] = (#file.hunks == 0 or file.note) and pages.diff_title(file) .. '  ' .. (file.note or '') or nil
  end
  lines[#lines + 1] = shown.moreFiles and ('%d more files are not shown.'):format(shown.moreFiles) or nil
  return lines
end

---@param title string
---@param shown gatepost.ChangeDiff
---@param events gatepost.ViewerEvents
function M.open(title, shown, events)
  float.close_dialog()
  local win, buf, pane
  local function layout()
    local columns, lines = float.screen()
    local rows = pages.paragraph(table.concat(notes(shown), '\n'), 'GatepostWarn', columns - 2)
    local hints = { { 'q', 'back' } }
    if diff.any(shown.files) then
      table.insert(
        rows,
        1,
        { { ' [u]', 'GatepostKey' }, { ' Undo this change  ' }, { '[f]', 'GatepostKey' }, { ' Undo this file' } }
      )
    end
    float.fill(buf, rows)
    local height = math.min(#rows, math.floor(lines / 3))
    height = float.place(win, { title = title, hints = hints, width = columns - 2, height = height })
    local place = pane and pane:close()
    pane = diff.any(shown.files)
        and diff.open(shown.files, { width = columns - 2, height = lines - height - 2, place = place })
      or nil
  end
  win, buf = float.dialog({
    resized = layout,
    closed = vim.schedule_wrap(function() -- windows cannot close while a buffer is wiped
      if pane then
        pane:close()
      end
    end),
  })
  diff.map_keys(buf, function()
    return pane
  end)
  for key, undo in pairs({ u = events.undo_hunk, f = events.undo_file }) do
    float.map(buf, { key }, function()
      if pane then
        local place = pane:place()
        undo(shown.files[place.file], place.change)
      end
    end)
  end
  float.map(buf, { 'q', '<Esc>' }, function()
    float.close(win)
    if events.back then
      events.back()
    end
  end)
  layout()
end

return M
