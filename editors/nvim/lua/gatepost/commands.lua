-- The subcommands of :Gatepost.
local changes = require('gatepost.changes')
local client = require('gatepost.client')
local list = require('gatepost.list')
local notice = require('gatepost.notice')
local queue = require('gatepost.queue')
local signs = require('gatepost.signs')
local text = require('gatepost.text')

local M = {}

---Makes a request that changes something, with the confirmations that the server asks for.
---@param method string
---@param params? table
local function change(method, params)
  ---@param outcome gatepost.Outcome
  client.request(method, params, function(outcome)
    if outcome.confirm then
      queue.confirm(outcome.confirm, outcome.preview, function(yes)
        if yes then
          change(method, vim.tbl_extend('force', params or {}, { token = outcome.token }))
        end
      end)
    elseif outcome.message then
      notice.say(outcome.message)
    end
  end)
end

---@param method string
---@param params? table
---@param to_items? fun(result: any): gatepost.Item[]
---@return fun(done: fun(items: gatepost.Item[]))
local function fetch(method, params, to_items)
  return function(done)
    client.request(method, params, function(result)
      done(to_items and to_items(result) or result)
    end)
  end
end

---@param verb string
---@param method string
---@return gatepost.Action
local function removal(verb, method)
  return {
    name = verb:lower(),
    run = function(item)
      if not item.removable then
        return notice.say('This one is changed in its file: ' .. (item.detail or item.label))
      end
      queue.confirm(('%s %s?'):format(verb, item.label), nil, function(yes)
        if yes then
          change(method, { id = item.id, session = item.session })
        end
      end)
    end,
  }
end

---@param session? { id: string, label: string, mode: string }
local function pick_mode(session)
  list.open({
    title = session and 'Mode of ' .. session.label or 'Mode',
    fetch = fetch('gatepost/status', nil, function(status)
      for _, mode in ipairs(status.modes) do
        mode.on = mode.id == (session and session.mode or status.windowMode)
      end
      return status.modes
    end),
    pick = {
      name = 'switch',
      run = function(mode)
        change('gatepost/setMode', { mode = mode.id, session = session and session.id })
      end,
    },
  })
end

---Puts the local time before each entry of the log, and groups them by day.
---@param entries { time: string, label: string, group?: string }[]
---@return gatepost.Item[]
local function dated(entries)
  for _, entry in ipairs(entries) do
    entry.group, entry.label = text.time(entry.time, '%F'), text.time(entry.time, '%T ') .. entry.label
  end
  return entries
end

---@param entry { full: string }
local function show_record(entry)
  list.open({
    title = 'Decision',
    fetch = function(done)
      done(vim.tbl_map(function(line)
        return { label = line }
      end, text.lines(entry.full)))
    end,
  })
end

---@return { uri?: string }
local function current_file()
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  return is_file and { uri = vim.uri_from_bufnr(0) } or {}
end

---Selects the unreviewed changes of the current file, or outside one all of them.
---@param all? boolean all of them anyway
---@return gatepost.Selector
local function unreviewed(all)
  local uri = not all and current_file().uri
  return { span = 'unreviewed', paths = uri and { uri } or nil }
end

---@param what? string
local function undo(what)
  local diff, hunk = signs.at_cursor()
  if what == nil or what == 'call' or what == 'turn' or what == 'session' then
    changes.undo({ span = what })
  elseif what ~= 'hunk' and what ~= 'file' then
    notice.fail('undo takes one of hunk, file, call, turn and session.')
  elseif not current_file().uri or vim.bo.modified then
    notice.fail('this works in a file without unsaved changes.')
  elseif what == 'file' then
    changes.undo(unreviewed())
  elseif diff and hunk then
    changes.undo_hunk(unreviewed(), diff, hunk)
  else
    notice.fail('the cursor is not on an unreviewed change.')
  end
end

---@param ... string
---@return fun(): string[]
local function one_of(...)
  local words = { ... }
  return function()
    return words
  end
end

---@param name string
---@param method string
---@return gatepost.Action
local function agent_action(name, method)
  return {
    name = name,
    run = function(agent)
      change(method, { agent = agent.id })
    end,
  }
end

---@param preset gatepost.Item
local function toggle_preset(preset)
  client.request('gatepost/presets', nil, function(presets)
    local ids = {}
    for _, other in ipairs(presets) do
      if other.id == preset.id then
        other.on = not preset.on
      end
      ids[#ids + 1] = other.on and other.id or nil
    end
    change('gatepost/setPresets', { ids = ids })
  end)
end

---@class gatepost.Command
---@field name string
---@field detail string
---@field run fun(argument?: string)
---@field arguments? fun(): string[] completes its one optional argument

---@type gatepost.Command[]
local commands = {
  {
    name = 'pending',
    detail = 'Answer the approvals that wait',
    run = function()
      if not queue.open() then
        notice.say(client.failure and 'Gatepost: ' .. client.failure or 'Nothing is pending.')
      end
    end,
  },
  {
    name = 'changes',
    detail = 'List what agents changed, turn by turn, and undo it',
    run = function()
      changes.open()
    end,
  },
  {
    name = 'diff',
    detail = 'Show the unreviewed changes of this file, or all',
    arguments = one_of('all'),
    run = function(all)
      changes.show('Unreviewed changes', unreviewed(all == 'all'))
    end,
  },
  {
    name = 'reviewed',
    detail = 'Clear the marks of this file, or all',
    arguments = one_of('all'),
    run = function(all)
      changes.mark_reviewed(unreviewed(all == 'all'))
    end,
  },
  {
    name = 'undo',
    detail = "Take back an agent's last call, or a hunk, file, turn or session",
    arguments = one_of('hunk', 'file', 'call', 'turn', 'session'),
    run = undo,
  },
  {
    name = 'redo',
    detail = 'Take back the last undo',
    run = function()
      changes.redo()
    end,
  },
  {
    name = 'mode',
    detail = 'Switch the mode of this window',
    arguments = function()
      return vim.tbl_map(function(mode)
        return mode.id
      end, client.status and client.status.modes or {})
    end,
    run = function(mode)
      if mode then
        change('gatepost/setMode', { mode = mode })
      else
        pick_mode()
      end
    end,
  },
  {
    name = 'sessions',
    detail = "List agents' sessions, and switch the mode of one",
    run = function()
      list.open({
        title = 'Sessions',
        empty = 'No agent has worked here yet.',
        fetch = fetch('gatepost/sessions'),
        pick = { name = 'switch its mode', run = pick_mode },
      })
    end,
  },
  {
    name = 'grants',
    detail = 'List and revoke what is allowed for a session',
    run = function()
      list.open({
        title = 'Grants',
        empty = 'Nothing is allowed for a session.',
        fetch = fetch('gatepost/grants'),
        keys = { { 'x', removal('Revoke', 'gatepost/revoke') } },
      })
    end,
  },
  {
    name = 'rules',
    detail = 'List the rules in force, and remove saved ones',
    run = function()
      list.open({
        title = 'Rules',
        empty = 'There are no rules: the mode decides.',
        fetch = fetch('gatepost/rules'),
        keys = { { 'x', removal('Remove', 'gatepost/removeRule') } },
      })
    end,
  },
  {
    name = 'log',
    detail = 'List the latest decisions',
    run = function()
      list.open({
        title = 'Log, newest first',
        empty = 'Nothing is decided yet.',
        fetch = fetch('gatepost/log', nil, dated),
        pick = { name = 'whole record', run = show_record },
      })
    end,
  },
  {
    name = 'retry',
    detail = 'Let the agent retry the last denied call once',
    run = function()
      change('gatepost/retry')
    end,
  },
  {
    name = 'trust',
    detail = 'Trust this folder, or stop trusting it',
    run = function()
      queue.invite('trust')
      change('gatepost/reviewTrust')
    end,
  },
  {
    name = 'settings',
    detail = "Review what the project's settings and skills would loosen",
    run = function()
      queue.invite('settings')
      change('gatepost/reviewSettings')
    end,
  },
  {
    name = 'config',
    detail = 'Open your own settings',
    run = function()
      client.request('gatepost/settingsFile', nil, list.visit)
    end,
  },
  {
    name = 'inforce',
    detail = 'List the settings, instructions and skills that apply to this file',
    run = function()
      list.open({
        title = 'In force',
        empty = 'No settings, instructions or skills apply here.',
        fetch = fetch('gatepost/inForce', current_file()),
      })
    end,
  },
  {
    name = 'problems',
    detail = 'List what is wrong with hooks, and in those files',
    run = function()
      list.open({
        title = 'Problems',
        empty = 'There are none.',
        fetch = fetch('gatepost/status', nil, function(status)
          return vim.list_extend(status.alerts, status.problems)
        end),
      })
    end,
  },
  {
    name = 'connect',
    detail = "Add Gatepost's hook to an agent, or remove it",
    run = function()
      list.open({
        title = 'Agents',
        fetch = fetch('gatepost/agents'),
        pick = agent_action('connect', 'gatepost/connect'),
        keys = { { 'x', agent_action('disconnect', 'gatepost/disconnect') } },
      })
    end,
  },
  {
    name = 'presets',
    detail = 'Let routine commands, such as local git, run unasked',
    run = function()
      list.open({
        title = 'Presets',
        fetch = fetch('gatepost/presets'),
        pick = { name = 'switch on or off', run = toggle_preset },
      })
    end,
  },
  {
    name = 'sample',
    detail = 'Try an approval that runs nothing',
    run = function()
      queue.invite('sample')
      change('gatepost/sample')
    end,
  },
  {
    name = 'restart',
    detail = 'Start the server again',
    run = function()
      require('gatepost.server').start()
    end,
  },
}

---@param name string
---@return gatepost.Command?
local function find(name)
  return vim.iter(commands):find(function(command)
    return command.name == name
  end)
end

local function menu()
  list.open({
    title = 'Gatepost: ' .. (client.status and client.status.text or 'not running'),
    fetch = function(done)
      done(vim.tbl_map(function(command)
        return { label = command.name, detail = command.detail }
      end, commands))
    end,
    pick = {
      name = 'run',
      run = function(item)
        M.run({ item.label })
      end,
    },
  })
end

---Without arguments it opens what is pending, or else a menu.
---@param args string[]
function M.run(args)
  local command = args[1] and find(args[1])
  if #args == 0 then
    if not queue.open() then
      menu()
    end
  elseif not command then
    notice.fail(('there is no command %q. See :help :Gatepost'):format(args[1]))
  elseif #args > 1 and not command.arguments then
    notice.fail(command.name .. ' takes no argument.')
  else
    command.run(args[2] and table.concat(args, ' ', 2))
  end
end

---@param lead string
---@param line string
---@param cursor integer
---@return string[]
function M.complete(lead, line, cursor)
  local name, rest = line:sub(1, cursor):match('%f[%w]G%a*%s+(%S+)%s+(.*)$')
  local command, words = name and find(name), {}
  if not name then
    words = vim.tbl_map(function(each)
      return each.name
    end, commands)
  elseif command and command.arguments and rest == lead then
    words = command.arguments()
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
