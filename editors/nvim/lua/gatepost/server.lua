-- Routes what the server says to the parts that show it.
local client = require('gatepost.client')
local documents = require('gatepost.documents')
local list = require('gatepost.list')
local notice = require('gatepost.notice')
local queue = require('gatepost.queue')
local signs = require('gatepost.signs')

local M = {}

---@param status? gatepost.Status
local function set_status(status)
  local changed = not vim.deep_equal(status, client.status)
  client.status = status
  if changed or not status then
    vim.cmd.redrawstatus({ bang = true })
    notice.emit('Status', status or {})
  end
end

---@type table<string, fun(params: any)>
local handlers = {
  ['gatepost/approval'] = function(approval)
    -- Editing a stray file outside any repository is no occasion to ask about trust.
    queue.add(approval, approval.kind == 'trust' and not vim.fs.root(client.root() or '/', '.git'))
  end,
  ['gatepost/didPreview'] = queue.update,
  ['gatepost/didChangeWarnings'] = queue.update,
  ['gatepost/didChangeChanges'] = function()
    signs.refresh()
    list.refresh()
    notice.emit('Changes', {})
  end,
  ['gatepost/didWithdraw'] = function(withdrawal)
    queue.remove(withdrawal.id, not withdrawal.answered)
    if withdrawal.message then
      notice.mention(withdrawal.message)
    end
    notice.emit('Settled', withdrawal)
  end,
  ['gatepost/didChangeStatus'] = function(status)
    set_status(status)
    list.refresh()
  end,
  ['gatepost/didReload'] = function(reload)
    notice.mention('Gatepost: ' .. reload.message)
    list.refresh()
    notice.emit('Reload', reload)
  end,
  ['window/showMessage'] = function(params)
    notice.fail(params.message)
  end,
}

---Starts the server, in place of one that runs.
function M.start()
  client.start({
    handlers = handlers,
    started = function()
      documents.resend()
      signs.refresh()
    end,
    stopped = function()
      queue.clear()
      set_status(nil)
    end,
  })
end

return M
