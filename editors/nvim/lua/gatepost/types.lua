---@meta
-- The messages of docs/protocol.md. Their texts arrive redacted, with control and invisible characters spelled out.

---@class gatepost.Approval
---@field id string
---@field number? integer
---@field kind 'call'|'proposal'|'trust'|'settings'|'sample'|'confirm' `confirm` is the plugin's own
---@field title string
---@field subject? { summary: string, full: string, cut: boolean }
---@field reason string
---@field purpose? string
---@field risk? 'low'|'uncertain'|'high'|'forbidden'
---@field cwd? string
---@field findings? { reason: string }[]
---@field warnings? string[]
---@field undo? string
---@field explanation? string
---@field choices gatepost.Choice[]
---@field preview? gatepost.Preview
---@field amend? { command?: string, covers: string }

---@class gatepost.Choice
---@field id string
---@field label string
---@field key string
---@field covers string
---@field allows boolean
---@field note? boolean
---@field confirm? string

---@class gatepost.Preview
---@field summary string
---@field files gatepost.Diff[]
---@field impacts { title: string, lines: string[], partial?: boolean }[]
---@field pending? boolean

---@class gatepost.Diff
---@field change 'create'|'edit'|'delete'|'rename'
---@field path string
---@field oldPath? string
---@field uri string
---@field before string
---@field unified string
---@field after string
---@field hunks gatepost.Hunk[]
---@field added integer
---@field removed integer
---@field note? string
---@field amendable? boolean
---@field dropped? table<integer, true> the plugin's own: the hunks that the user leaves out

---@class gatepost.Hunk
---@field line integer counts from 0
---@field removed integer
---@field added string[]
---@field note? string the plugin's own

---@class gatepost.Selector
---@field id? string
---@field span? string
---@field paths? string[]
---@field hunk? integer counts from 0
---@field token? string

---@class gatepost.ChangeDiff
---@field files gatepost.Diff[]
---@field moreFiles? integer
---@field git? string[]
---@field token string

---@class gatepost.UndoResult
---@field title string
---@field steps string[]
---@field left string[]
---@field notCovered string[]
---@field token string
---@field message string

---@class gatepost.Item
---@field label string
---@field detail? string
---@field id? string
---@field session? string
---@field removable? boolean
---@field group? string
---@field uri? string
---@field line? integer counts from 1
---@field decision? 'allow'|'ask'|'deny'
---@field on? boolean
---@field selector? gatepost.Selector the plugin's own

---@class gatepost.Status
---@field text string
---@field mode string
---@field windowMode string
---@field modes gatepost.Item[]
---@field alerts gatepost.Item[]
---@field pending integer
---@field roots { root: string, label: string, trusted: boolean, unaccepted: boolean }[]
---@field problems gatepost.Item[]
---@field version string

---@class gatepost.Outcome
---@field message? string
---@field confirm? string
---@field token? string
---@field preview? gatepost.Preview

---@alias gatepost.Row { [1]: string, [2]: string? }[] pieces of one line, each with its highlight group
