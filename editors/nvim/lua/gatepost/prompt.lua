-- The float that puts one approval before the user.
local diff = require('gatepost.diff')
local float = require('gatepost.float')
local keyboard = require('gatepost.keyboard')
local pages = require('gatepost.pages')

local M = {}

local MIN_DIFF_ROWS = 5

---What each key does to the inline diff. Without one, it keeps its usual meaning.
local scrolling = {
  j = '<C-e>',
  k = '<C-y>',
  ['<Down>'] = '<C-e>',
  ['<Up>'] = '<C-y>',
  ['<C-e>'] = '<C-e>',
  ['<C-y>'] = '<C-y>',
  ['<C-d>'] = '<C-d>',
  ['<C-u>'] = '<C-u>',
  ['<ScrollWheelDown>'] = '3<C-e>',
  ['<ScrollWheelUp>'] = '3<C-y>',
}

---@class gatepost.PromptEvents
---@field chosen fun(choice: gatepost.Choice)
---@field step fun(by: integer) the user wants another pending approval
---@field dismissed fun() the user closed the float
---@field position fun(): integer, integer this approval's place among those pending, and their number

---@class gatepost.Prompt
---@field approval gatepost.Approval
---@field package events gatepost.PromptEvents
---@field package win integer
---@field package buf integer
---@field package guard gatepost.Guard
---@field package detail? table one of `pages.details`, in place of the overview
---@field package pane? gatepost.Pane
---@field package closed? boolean
local Prompt = {}
Prompt.__index = Prompt

---@package
---@param inline boolean
---@return integer height with borders
function Prompt:draw(inline)
  local columns, lines = float.screen()
  local width, approval = inline and columns - 2 or float.reading_width(), self.approval
  local index, count = self.events.position()
  local hints = { { 'q', self.detail and 'back' or approval.kind == 'confirm' and 'cancel' or 'later' } }
  local rows
  if self.detail then
    rows = self.detail.rows(approval[self.detail.field], width)
  else
    rows = pages.overview(approval, { width = width, height = lines - 2, ready = self.guard.ready, inline = inline })
    hints[2] = count > 1 and { 'Tab', 'next' } or nil
    for _, detail in ipairs(pages.details) do
      hints[#hints + 1] = approval[detail.field] and { detail.key, detail.name } or nil
    end
  end
  local view = vim.api.nvim_win_call(self.win, vim.fn.winsaveview)
  float.fill(self.buf, rows)
  vim.api.nvim_win_set_config(self.win, { width = width })
  if vim.api.nvim_win_text_height(self.win, {}).all > lines - 2 then
    table.insert(hints, 1, { 'j k', 'scroll for more' })
  end
  local title = (count > 1 and ('%d/%d  '):format(index, count) or '') .. approval.title
  local height = float.place(self.win, { title = title, hints = hints, width = width })
  vim.api.nvim_win_call(self.win, function()
    vim.fn.winrestview(view)
  end)
  vim.b[self.buf].gatepost_ready = self.guard.ready
  return height
end

---@package
function Prompt:close_pane()
  if self.pane then
    self.pane:close()
    self.pane = nil
  end
end

---Brings the text up to date, and leaves the diff where it is.
function Prompt:refresh()
  if not self.closed then
    self:draw(self.pane ~= nil)
  end
end

---Lays everything out anew.
function Prompt:layout()
  self:close_pane()
  local columns, lines = float.screen()
  local files = self.detail and {} or diff.files(self.approval.preview)
  local room = #files > 0 and lines - self:draw(true) - 2 or 0
  if room >= MIN_DIFF_ROWS then
    self.pane = diff.open(files, columns - 2, room)
  else
    self:draw(false)
  end
end

---Shows a preview that came late, and gives the user time to see it.
function Prompt:update()
  self.guard.reset()
  self:layout()
end

---@package
---@param detail? table
function Prompt:turn_to(detail)
  self.detail = detail
  vim.api.nvim_win_set_cursor(self.win, { 1, 0 })
  self:layout()
end

function Prompt:close()
  self.closed = true
  self.guard.stop()
  self:close_pane()
  float.close(self.win)
end

---@package
function Prompt:map_keys()
  local function usual(key)
    pcall(vim.cmd.normal, { vim.v.count1 .. vim.keycode(key), bang = true })
  end
  for _, choice in ipairs(self.approval.choices) do
    float.map(self.buf, { choice.key }, function()
      if self.detail and choice.key:lower() == 'n' then
        usual(choice.key) -- the next match of a search
      elseif self.guard.ready and not self.detail then
        local function answer()
          self.events.chosen(choice)
        end
        if choice.note then
          answer() -- the keys that follow are the note
        else
          self.guard.if_alone(answer)
        end
      end
    end)
  end
  for _, detail in ipairs(pages.details) do
    float.map(self.buf, { detail.key }, function()
      self:turn_to(self.detail ~= detail and self.approval[detail.field] and detail or nil)
    end)
  end
  for key, scroll in pairs(scrolling) do
    float.map(self.buf, { key }, function()
      if self.pane then
        self.pane:scroll(scroll)
      else
        usual(scroll) -- no cursor to walk down first
      end
    end)
  end
  for key, by in pairs({ [']'] = 1, ['['] = -1 }) do
    float.map(self.buf, { key }, function()
      if self.pane then
        self.pane:step(by)
      end
    end)
  end
  for key, by in pairs({ ['<Tab>'] = 1, ['<S-Tab>'] = -1 }) do
    float.map(self.buf, { key }, function()
      self.events.step(by)
    end)
  end
  float.map(self.buf, { 'q', '<Esc>' }, function()
    if self.detail then
      self:turn_to(nil)
    else
      float.close(self.win)
    end
  end)
end

---Opens and enters the float. Close one before opening the next.
---@param approval gatepost.Approval
---@param events gatepost.PromptEvents
---@return gatepost.Prompt
function M.open(approval, events)
  local self = setmetatable({ approval = approval, events = events }, Prompt)
  local expected = { j = true, k = true, [']'] = true, ['['] = true }
  for _, choice in ipairs(approval.choices) do
    expected[choice.key] = true
  end
  self.win, self.buf = float.dialog({
    resized = function()
      self:layout()
    end,
    closed = function()
      if not self.closed then
        self.closed = true
        self.guard.stop()
        vim.schedule(function() -- windows cannot close while a buffer is wiped
          self:close_pane()
        end)
        events.dismissed()
      end
    end,
  })
  self.guard = keyboard.guard(expected, function()
    if not self.detail then
      self:refresh()
    end
  end)
  vim.api.nvim_create_autocmd({ 'FocusGained', 'VimResume' }, { buffer = self.buf, callback = self.guard.reset })
  self:map_keys()
  self:layout()
  return self
end

return M
