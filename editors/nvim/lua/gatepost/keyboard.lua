-- Tells keys that are meant for a prompt from those that were meant for something else.
local M = {}

local IDLE_MS = 700 -- without a key, before a prompt may open by itself
local SETTLE_MS = 500 -- on screen without a stray key, before a prompt takes an answer
local ALONE_MS = 200 -- without another key, before an answer counts: "add" is a word, not a yes

local last_key = -math.huge

---@type fun(typed: string)?
local listener

local function now()
  return vim.uv.hrtime() / 1e6
end

function M.setup()
  vim.on_key(function(_, typed)
    if typed and typed ~= '' then
      last_key = now()
      if listener then
        listener(typed)
      end
    end
  end, vim.api.nvim_create_namespace('gatepost.keyboard'))
end

---Reports whether keys go into text, or belong to a command that is under way.
---@return boolean
function M.engaged()
  local mode = vim.api.nvim_get_mode().mode
  return (mode ~= 'n' and mode ~= 'nt') or vim.fn.state('mo') ~= '' or vim.fn.getcmdwintype() ~= ''
end

---@return boolean
function M.typing()
  return M.engaged() or vim.fn.reg_recording() ~= '' or now() - last_key < IDLE_MS
end

---@class gatepost.Guard
---@field ready boolean whether a key may answer
---@field reset fun() starts the wait again
---@field stop fun()
---@field if_alone fun(answer: fun()) answers unless another key follows the one just pressed

---Guards the one open prompt. It becomes ready on a timer, not by the clock: Neovim
---reads waiting keys before it runs timers, so those typed during a stall come too soon.
---@param expected table<string, any> characters that do not unsettle a prompt that is ready
---@param changed fun()
---@return gatepost.Guard
function M.guard(expected, changed)
  local guard, round, answering = { ready = false }, 0, false
  local function set(ready)
    if guard.ready ~= ready then
      guard.ready = ready
      vim.schedule(changed)
    end
  end
  local function after(ms, action)
    local mine = round
    vim.uv.update_time()
    vim.defer_fn(function()
      if mine == round then
        action()
      end
    end, ms)
  end
  function guard.reset()
    round, answering = round + 1, false
    set(false)
    after(SETTLE_MS, function()
      set(true)
    end)
  end
  function guard.if_alone(answer)
    answering = true
    after(ALONE_MS, answer)
  end
  function guard.stop()
    round, listener, guard.ready = round + 1, nil, false
  end
  listener = function(typed)
    local special = typed:find('^[%c\128]') -- arrows, the mouse, CTRL-D
    if answering or not (guard.ready and (special or expected[typed])) then
      guard.reset()
    end
  end
  guard.reset()
  return guard
end

return M
