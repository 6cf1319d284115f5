-- The float that puts one approval before the user.
local diff = require('gatepost.diff')
local float = require('gatepost.float')
local keyboard = require('gatepost.keyboard')
local pages = require('gatepost.pages')
local text = require('gatepost.text')

local M = {}

local MIN_DIFF_ROWS = 5

---@class gatepost.PromptEvents
---@field chosen fun(choice: gatepost.Choice)
---@field amend fun(place: gatepost.Place) the user wants to edit the command, or the file at a place
---@field toggle fun(place: gatepost.Place) the user leaves a change out, or takes it in again
---@field discard fun() the user wants the call as it was proposed
---@field step fun(by: integer) the user wants another pending approval
---@field dismissed fun() the user closed the float
---@field others fun(): integer how many other approvals are pending

---@class gatepost.Prompt
---@field approval gatepost.Approval
---@field package events gatepost.PromptEvents
---@field package win integer
---@field package buf integer
---@field package guard gatepost.Guard
---@field package detail? table one of `pages.details`, in place of the overview
---@field package pane? gatepost.Pane
---@field package place? gatepost.Place where the pane last was
---@field package replaced? boolean no key answers until the user has acknowledged that this is another call
---@field package closed? boolean
local Prompt = {}
Prompt.__index = Prompt

---@package
---@return string
function Prompt:label()
  return self.approval.number and ('#%d  '):format(self.approval.number) or ''
end

---@package
---@param inline boolean
---@return integer height with borders
function Prompt:draw(inline)
  local columns, lines = float.screen()
  local width, approval = inline and columns - 2 or float.reading_width(), self.approval
  local others = self.events.others()
  local lead = self:label() .. (others > 0 and ('(%d more waiting)  '):format(others) or '')
  local titled = not self.detail and text.width(lead .. approval.title) > width - 2
  local hints = { { 'q', self.detail and 'back' or approval.kind == 'confirm' and 'cancel' or 'later' } }
  local rows
  if self.detail then
    rows = self.detail.rows(approval[self.detail.field], width)
  else
    rows = pages.overview(approval, {
      width = width,
      height = lines - 2,
      ready = self.guard.ready,
      inline = inline,
      titled = titled,
      replaced = self.replaced,
    })
    hints[2] = others > 0 and { 'Tab', 'next' } or nil
    hints[#hints + 1] = approval.amend and { 'm', 'amend' } or nil
    hints[#hints + 1] = approval.choices[1].id == 'amend' and { 'u', 'as proposed' } or nil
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
  local title = vim.trim(titled and lead or lead .. approval.title)
  local height = float.place(self.win, { title = title, hints = hints, width = width })
  vim.api.nvim_win_call(self.win, function()
    vim.fn.winrestview(view)
  end)
  vim.b[self.buf].gatepost_ready = self.guard.ready and not self.replaced
  return height
end

---@package
function Prompt:close_pane()
  if self.pane then
    self.place = self.pane:close()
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
  local files = not self.detail and self.approval.preview and self.approval.preview.files or {}
  local room = diff.any(files) and lines - self:draw(true) - 2 or 0
  if room >= MIN_DIFF_ROWS then
    local hint = self.approval.amend and not self.approval.amend.command and { 'x', 'leave out' } or nil
    self.pane =
      diff.open(files, { width = columns - 2, height = room, label = self:label(), place = self.place, hint = hint })
  else
    self:draw(false)
  end
end

---Shows the approval as it now is, and gives the user time to see it.
---@param approval gatepost.Approval
function Prompt:update(approval)
  self.approval = approval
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
---@param key string
function Prompt:choose(key)
  local choice = vim.iter(self.approval.choices):find(function(offered)
    return offered.key == key
  end)
  local function answer()
    self.events.chosen(choice)
  end
  if self.detail and key:lower() == 'n' then
    float.usual(key) -- the next match of a search
  elseif not (choice and self.guard.ready) or self.detail or self.replaced then
    return
  elseif choice.note then
    answer() -- the keys that follow are the note
  else
    self.guard.if_alone(answer)
  end
end

---Returns the change in the pane, or without one the first, if the user may amend it.
---@package
---@return gatepost.Place?
function Prompt:amendable_place()
  local place = self.pane and self.pane:place() or { file = 1, change = 1 }
  local file = self.approval.preview and self.approval.preview.files[place.file]
  return (self.approval.amend.command or file and file.amendable) and place or nil
end

---@package
function Prompt:map_amending_keys()
  float.map(self.buf, { 'm' }, function()
    local place = self:amendable_place()
    if place and self.guard.ready and not self.replaced then
      self.guard.if_alone(function()
        self.events.amend(place)
      end)
    end
  end)
  float.map(self.buf, { 'x' }, function()
    local place = self:amendable_place()
    if place and self.pane and not self.approval.amend.command then
      self.events.toggle(place)
    end
  end)
  float.map(self.buf, { 'u' }, self.events.discard)
end

---@package
---@param keys string[] those of every choice that the approval may come to have
function Prompt:map_keys(keys)
  for _, key in ipairs(keys) do
    float.map(self.buf, { key }, function()
      self:choose(key)
    end)
  end
  if self.approval.amend then
    self:map_amending_keys()
  end
  float.map(self.buf, { '<CR>' }, function()
    if self.replaced then
      self.replaced = false
      self:update(self.approval)
    end
  end)
  for _, detail in ipairs(pages.details) do
    float.map(self.buf, { detail.key }, function()
      self:turn_to(self.detail ~= detail and self.approval[detail.field] and detail or nil)
    end)
  end
  diff.map_keys(self.buf, function()
    return self.pane
  end)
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
---@param opts { keys: string[], replaced: boolean }
---@return gatepost.Prompt
function M.open(approval, events, opts)
  local self = setmetatable({ approval = approval, events = events, replaced = opts.replaced }, Prompt)
  local expected = { j = true, k = true, m = approval.amend ~= nil, [']'] = true, ['['] = true }
  for _, key in ipairs(opts.keys) do
    expected[key] = true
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
  self:map_keys(opts.keys)
  self:layout()
  return self
end

return M
