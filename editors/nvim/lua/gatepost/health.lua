-- :checkhealth gatepost
local client = require('gatepost.client')
local config = require('gatepost.config')

local M = {}

local PATIENCE_MS = 10000

---@param method string
---@return any result nil after a failure, which is reported
local function ask(method)
  local result, failure
  client.request(method, nil, function(value)
    result = value
  end, function(message)
    failure = message
  end)
  vim.wait(PATIENCE_MS, function()
    return (result or failure or client.failure) ~= nil
  end, 10)
  if not result then
    vim.health.error(failure or client.failure or 'the server does not answer; try :Gatepost restart')
  end
  return result
end

---@param status gatepost.Status
local function check_project(status)
  vim.health.start('Project')
  vim.health.info('Mode: ' .. status.mode)
  if #status.roots == 0 then
    vim.health.warn('No project is open, so no agent reaches this window', ':cd to a project')
  end
  for _, root in ipairs(status.roots) do
    if root.trusted then
      vim.health.ok(root.label .. ' is trusted')
    else
      vim.health.warn(root.label .. ' is not trusted, so edits, checks and git ask', ':Gatepost trust')
    end
    if root.unaccepted then
      vim.health.warn(root.label .. ' has settings or skills that wait for acceptance', ':Gatepost settings')
    end
  end
  for _, problem in ipairs(vim.list_extend(status.alerts, status.problems)) do
    vim.health.warn(problem.label, problem.detail)
  end
end

local function check_agents()
  vim.health.start('Agents')
  local connected = false
  for _, agent in ipairs(ask('gatepost/agents') or {}) do
    connected = connected or agent.on
    if agent.on then
      vim.health.ok(agent.label .. ' is connected')
    elseif agent.found or agent.registered then
      vim.health.warn(('%s is not connected. %s'):format(agent.label, agent.detail), ':Gatepost connect')
    end
  end
  if not connected then
    vim.health.warn('No agent is connected', ':Gatepost connect')
  end
  vim.health.info('`gatepost doctor` checks the hooks themselves')
end

function M.check()
  vim.health.start('Server')
  local status = ask('gatepost/status')
  if status then
    vim.health.ok(('%s %s is running'):format(vim.fn.exepath(vim.fs.normalize(config.options.cmd)), status.version))
    check_project(status)
    check_agents()
  end
end

return M
