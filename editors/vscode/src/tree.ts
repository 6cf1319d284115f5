import {
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  type TreeView,
} from 'vscode';
import type { ChangeSelector, Item } from './protocol';
import { errorText, label } from './text';

/** What a row's commands act on. */
export interface Target {
  approval?: string;
  session?: string;
  grant?: string;
  rule?: string;
  changes?: ChangeSelector;
  /** Names the changes in an editor's tab. */
  title?: string;
}

/** One row of a view. Its texts are plain: a tooltip is never Markdown. */
export class Row extends TreeItem {
  children?: () => Row[] | Promise<Row[]>;
  target: Target = {};

  constructor(text: string, detail = '', icon?: string, color?: string) {
    super(label(text));
    this.description = label(detail);
    this.tooltip = [text, detail].filter(Boolean).join('\n');
    if (icon) {
      this.iconPath = new ThemeIcon(icon, color ? new ThemeColor(color) : undefined);
    }
  }

  /** A row that opens the place where the item is defined. */
  static of(item: Item, icon?: string): Row {
    const row = new Row(item.label, item.detail, icon);
    if (item.uri?.startsWith('file:')) {
      const line = (item.line ?? 1) - 1;
      row.opens('vscode.open', Uri.parse(item.uri), { selection: new Range(line, 0, line, 0) });
    }
    return row;
  }

  opens(command: string, ...args: unknown[]): this {
    this.command = { title: 'Open', command, arguments: args };
    return this;
  }

  holds(children: () => Row[] | Promise<Row[]>): this {
    this.children = children;
    this.collapsibleState = TreeItemCollapsibleState.Expanded;
    return this;
  }

  /** Gives the row the buttons that the manifest lists for a kind. */
  acts(kind: string, target: Target): this {
    this.contextValue = kind;
    this.target = target;
    return this;
  }
}

/** Puts items under their headings, in the order given. */
export function grouped(items: Item[], row: (item: Item) => Row): Row[] {
  return [...new Set(items.map((item) => item.group))].flatMap((group) => {
    const rows = items.filter((item) => item.group === group).map(row);
    return group ? [new Row(group).holds(() => rows)] : rows;
  });
}

/** A view of the side bar. VS Code asks for its rows only while it is on screen. */
export class Tree {
  readonly view: TreeView<Row>;
  private readonly changed = new EventEmitter<undefined>();

  constructor(name: string, rows: () => Row[] | Promise<Row[]>) {
    this.view = window.createTreeView<Row>(`gatepost.${name}`, {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: async (parent) => {
          try {
            return await (parent ? parent.children?.() : rows());
          } catch (error) {
            return [new Row(errorText(error), '', 'error')];
          }
        },
      },
    });
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  dispose(): void {
    this.view.dispose();
  }
}
